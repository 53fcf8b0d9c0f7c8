// The access modes of a VarHandle, and the bytecode that serves the common ones without a native call.
#pragma once

#include <mda/jit/classfile/class_writer.h>

namespace mda::jit {

struct AccessMode {
  enum Operation : uint8_t { get, set, compare_and_set, exchange, add, compare_and_exchange, bit_or, bit_and, bit_xor };
  std::string_view stem;  // memory orders follow it in the method's name
  Operation operation;
  size_t operands;
  bool is_volatile = false;
};
std::optional<AccessMode> find_access_mode(std::string_view method_name);  // empty for any other method

enum class VariableShape : uint8_t { static_field, instance_field, element, bytes, buffer };

// A call site's descriptor suggests what sort of variable it is meant for. Its stub then begins with a direct access,
// taken when the handle is the one in the stub's static field `handle`. The native stores the first handle there, with
// its `holder`, its `offset` and whether it is `swapped`, once it has seen that the site's types need no check or
// conversion.
class DirectAccess {
 public:
  DirectAccess(const AccessMode& mode, std::string_view stub_descriptor);

  bool possible() const { return kind_ != ValueKind::void_; }
  VariableShape shape() const { return shape_; }
  ValueKind kind() const { return kind_; }
  void emit(ClassWriter& writer) const;  // falls through if it does not apply

 private:
  void emit_operation(ClassWriter& writer) const;
  void push_location(ClassWriter& writer) const;
  void check_element(ClassWriter& writer, std::vector<size_t>& otherwise) const;
  void swap_if_needed(ClassWriter& writer) const;

  AccessMode mode_;
  VariableShape shape_ = VariableShape::instance_field;
  ValueKind kind_ = ValueKind::void_, result_;
};

}  // namespace mda::jit
