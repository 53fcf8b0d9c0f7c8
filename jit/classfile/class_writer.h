// Assembles the small classes that the VM generates. They have no stack maps.
#pragma once

#include <mda/jit/classfile/class_file.h>
#include <mda/jit/classfile/descriptor.h>
#include <mda/layout/opcodes.h>

#include <string>

namespace mda::jit {

class ClassWriter {
 public:
  explicit ClassWriter(std::string name, std::string_view super_name = "java/lang/Object");
  const std::string& name() const { return name_; }

  void add_interface(std::string_view interface);
  void add_field(uint16_t flags, std::string_view field_name, std::string_view descriptor);
  // The instructions below go to the method last added. Its locals are its arguments.
  void add_method(uint16_t flags, std::string_view method_name, std::string_view descriptor, size_t max_stack = 0);
  std::vector<uint8_t> finish();

  void op(Opcode opcode) { code_.push_back(static_cast<uint8_t>(opcode)); }
  void type_op(Opcode opcode, std::string_view class_name);
  // Returns the index of the member in the pool.
  uint16_t member_op(Opcode opcode, std::string_view class_name, std::string_view member, std::string_view descriptor,
                     bool of_interface = false);
  void push_int(int16_t value);
  void push_long(uint64_t value);
  void push_string(std::string_view text);
  void push_class(std::string_view class_name);
  void load(ValueKind kind, size_t slot) { local_op(Opcode::iload, kind, slot); }
  void store(ValueKind kind, size_t slot) { local_op(Opcode::istore, kind, slot); }
  void return_(ValueKind kind);
  size_t branch(Opcode opcode);  // forward, to where bind() is called with the result
  void bind(size_t branch_bci);

  // Casts, boxes, unboxes or widens the top of the stack. Both are field descriptors or "V".
  void convert(std::string_view from, std::string_view to);

 private:
  using Buffer = std::vector<uint8_t>;
  uint16_t utf8(std::string_view text);
  uint16_t constant(PoolTag tag, std::initializer_list<uint16_t> words);
  void pool_op(Opcode opcode, uint16_t index);
  void local_op(Opcode int_form, ValueKind kind, size_t slot);
  void widen(ValueKind from, ValueKind to);
  void end_method();

  std::string name_;
  Buffer pool_, interfaces_, fields_, methods_, code_;
  uint16_t pool_count_ = 1, field_count_ = 0, method_count_ = 0;
  uint16_t this_index_, super_index_;
  size_t max_stack_ = 0, max_locals_ = 0;
};

// The primitive that a descriptor's class boxes, or ValueKind::reference.
ValueKind unboxed_kind(std::string_view descriptor);

}  // namespace mda::jit
