// Turns the constant pool entries of class `from` into classes, members and objects.
//
// resolve_* loads classes, and throws JavaException with the LinkageError that the JVMS names. peek_* never loads a
// class file, throws or runs Java: it returns null wherever resolve_* would. Neither initializes a class.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit {

// Numbered as the opcodes are.
enum class Invoke : uint8_t { virtual_ = 182, special, static_, interface };
enum class FieldAccess : uint8_t { get_static = 178, put_static, get_field, put_field };

[[noreturn]] void throw_wrong_entry(const Klass& from, uint16_t index);

Klass& resolve_class(Klass& from, uint16_t index);
Klass* peek_class(Klass& from, uint16_t index);

// For `new`: also refuses interfaces and abstract classes.
Klass& resolve_new(Klass& from, uint16_t index);
Klass* peek_new(Klass& from, uint16_t index);

JavaField& resolve_field(Klass& from, uint16_t index, FieldAccess how);
JavaField* peek_field(Klass& from, uint16_t index, FieldAccess how);

// For invokespecial, the very method to run. For a virtual or interface call: call the result directly if it
// can_bind_statically(), else through its vtable_index if it has one, else through its selector. A call of a
// signature-polymorphic method resolves to a static method that takes the handle first.
JavaMethod& resolve_method(Klass& from, uint16_t index, Invoke how);
JavaMethod* peek_method(Klass& from, uint16_t index, Invoke how);

// For the invokedynamic at `bci`: a static method of plain bytecode, in an initialized class, with the call site's
// descriptor. peek_call_site finds only those already resolved.
JavaMethod& resolve_call_site(const JavaMethod& caller, uint32_t bci);
JavaMethod* peek_call_site(const JavaMethod& caller, uint32_t bci);

// For ldc of anything but a number: the bits of the value. An object is pinned.
uint64_t resolve_constant(Klass& from, uint16_t index);
std::optional<uint64_t> peek_constant(Klass& from, uint16_t index);

// The method that stands for all signatures under this name, as MethodHandle.invoke does; null if there is none.
JavaMethod* signature_polymorphic(Klass& klass, std::string_view name);
// For one that the compiler itself expands, such as invokeBasic: a method with this descriptor. Otherwise null.
JavaMethod* handle_call_method(const JavaMethod& declared, std::string_view descriptor);

// Runs static initializers (JVMS 5.5); waits for another thread that is running them, but not for this one. Throws
// JavaException.
void initialize(Klass& klass);
// Marks the class initialized if that takes no Java code, and says whether it is initialized.
bool try_initialize_trivially(Klass& klass);

}  // namespace mda::jit
