// What a virtual_object node stands for. Nodes with one shape are one object, as it is at different moments.
#pragma once

#include <mda/jit/ir/graph.h>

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

}  // namespace mda::jit::ir
