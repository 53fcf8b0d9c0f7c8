// Field and method descriptors, and the kinds of value that they name.
#pragma once

#include <mda/layout/class_names.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mda::jit {

// The primitives are numbered as the operand of newarray numbers them.
enum class ValueKind : uint8_t { boolean = 4, char_, float_, double_, byte, short_, int_, long_, reference, void_ };

struct ValueKindInfo {
  char letter;
  uint8_t size_log2;
  uint8_t slots;  // in the locals and on the operand stack
  std::string_view box;
  std::string_view name = primitive_name(letter);
};
inline constexpr ValueKindInfo kind_table[] = {{'Z', 0, 1, "java/lang/Boolean"}, {'C', 1, 1, "java/lang/Character"},
                                               {'F', 2, 1, "java/lang/Float"},   {'D', 3, 2, "java/lang/Double"},
                                               {'B', 0, 1, "java/lang/Byte"},    {'S', 1, 1, "java/lang/Short"},
                                               {'I', 2, 1, "java/lang/Integer"}, {'J', 3, 2, "java/lang/Long"},
                                               {'L', 3, 1, "java/lang/Object"},  {'V', 0, 0, "java/lang/Void"}};
inline constexpr ValueKind primitive_kinds[] = {ValueKind::boolean, ValueKind::char_, ValueKind::float_,
                                                ValueKind::double_, ValueKind::byte,  ValueKind::short_,
                                                ValueKind::int_,    ValueKind::long_, ValueKind::void_};

constexpr const ValueKindInfo& info(ValueKind kind) {
  return kind_table[static_cast<size_t>(kind) - static_cast<size_t>(ValueKind::boolean)];
}

// The kind of a valid field descriptor, or of "V".
constexpr ValueKind kind_of(std::string_view descriptor) {
  switch (descriptor[0]) {
    case 'Z': return ValueKind::boolean;
    case 'C': return ValueKind::char_;
    case 'F': return ValueKind::float_;
    case 'D': return ValueKind::double_;
    case 'B': return ValueKind::byte;
    case 'S': return ValueKind::short_;
    case 'I': return ValueKind::int_;
    case 'J': return ValueKind::long_;
    case 'V': return ValueKind::void_;
    default: return ValueKind::reference;
  }
}

// The kinds in a valid method descriptor. A receiver is the first argument.
class Signature {
 public:
  Signature(std::string_view descriptor, bool has_receiver);
  std::span<const ValueKind> arguments() const { return {kinds_.data(), count_}; }
  ValueKind result() const { return result_; }
  uint32_t argument_slots() const { return slots_; }

 private:
  std::array<ValueKind, 256> kinds_;
  uint32_t count_ = 0;
  uint32_t slots_ = 0;
  ValueKind result_ = ValueKind::void_;
};

// The field descriptors of a valid method descriptor's parameters, and of its result.
std::vector<std::string_view> parameter_types(std::string_view descriptor);
std::string_view result_type(std::string_view descriptor);

bool is_class_name(std::string_view name);  // "java/lang/String"; not an array
bool is_field_descriptor(std::string_view descriptor);
bool is_method_descriptor(std::string_view descriptor);  // with at most 255 argument slots

std::string source_parameters(std::string_view descriptor);  // "long, p.A"
// "int p.A.f(long, p.A)"
std::string source_signature(std::string_view class_name, std::string_view name, std::string_view descriptor);

}  // namespace mda::jit
