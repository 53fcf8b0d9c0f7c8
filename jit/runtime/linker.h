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

Klass& resolve_class(Klass& from, uint16_t index);
Klass* peek_class(Klass& from, uint16_t index);

// For `new`: also refuses interfaces and abstract classes.
Klass& resolve_new(Klass& from, uint16_t index);
Klass* peek_new(Klass& from, uint16_t index);

JavaField& resolve_field(Klass& from, uint16_t index, FieldAccess how);
JavaField* peek_field(Klass& from, uint16_t index, FieldAccess how);

// For invokespecial, the very method to run. For a virtual or interface call: call the result directly if it
// can_bind_statically(), else through its vtable_index if it has one, else through its selector. A call of a
// VarHandle's access method resolves to a static method that takes the handle first.
JavaMethod& resolve_method(Klass& from, uint16_t index, Invoke how);
JavaMethod* peek_method(Klass& from, uint16_t index, Invoke how);

// For invokedynamic: a static method of plain bytecode, in an initialized class, with the call site's descriptor.
// peek_call_site finds only those already resolved.
JavaMethod& resolve_call_site(Klass& from, uint16_t index);
JavaMethod* peek_call_site(Klass& from, uint16_t index);

// For ldc of anything but a number. The object is pinned.
Object* resolve_constant(Klass& from, uint16_t index);
Object* peek_constant(Klass& from, uint16_t index);

// Runs static initializers (JVMS 5.5); waits for another thread that is running them, but not for this one. Throws
// JavaException.
void initialize(Klass& klass);
// Marks the class initialized if that takes no Java code, and says whether it is initialized.
bool try_initialize_trivially(Klass& klass);

}  // namespace mda::jit
