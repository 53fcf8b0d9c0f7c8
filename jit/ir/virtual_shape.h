// What a virtual_object node stands for. Nodes with one shape are one object, as it is at different moments.
#pragma once

#include <mda/jit/ir/graph.h>
#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit::ir {

inline constexpr size_t most_virtual_objects = 128;  // in one compilation
inline constexpr int64_t own_address = 1;            // as the value of a field, which then points at its object

struct VirtualShape {
  struct Slot {
    uint32_t offset;
    Width width;
  };
  Klass* klass;
  int32_t length;     // of an array
  List<Slot> fields;  // parallel to the node's inputs
  // If set, the last input is no field: it is this, or else the object or null that is meant. See split_merges().
  const Object* stand_in = nullptr;
};

// The fields of an instance; empty if there are too many to copy one by one, or they are not all that it holds.
inline std::optional<std::vector<const JavaField*>> few_fields_of(const Klass& klass) {
  constexpr size_t most_fields = 12;
  std::vector<const JavaField*> fields;
  for (const Klass* holder = &klass; holder != nullptr; holder = holder->super)
    for (const JavaField& field : holder->fields)
      if (!field.is_static()) fields.push_back(&field);
  return fields.size() <= most_fields && !klass.holds_address() ? std::optional{std::move(fields)} : std::nullopt;
}

}  // namespace mda::jit::ir
