// Java exceptions as C++ sees them, and those that the VM itself raises, worded as HotSpot words them.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit {

// Must be caught before it reaches generated code.
class JavaException {
 public:
  explicit JavaException(Object* thrown);  // keeps it in place until this thread makes the next
  Object* throwable;
};

// While one lives, Java code has some stack to run on, however little was left.
class StackAllowance {
 public:
  StackAllowance();
  ~StackAllowance();

 private:
  uintptr_t usual_limit_;
};

// These run the constructor and so walk the stack. They never throw: a failure on the way is returned instead.
Object* make_exception(std::string_view class_name, std::string_view message = {});  // "java/lang/VerifyError"
Object* make_null_pointer();  // its message is worked out later, from the innermost frame
Object* make_index_out_of_bounds(int32_t index, int32_t length);
Object* make_division_by_zero();
Object* make_class_cast(Klass& actual, Klass& target);
Object* make_array_store(Klass& value);
Object* make_negative_array_size(int32_t length);
Object* make_stack_overflow();  // lowers the stack limit meanwhile
Object* make_out_of_memory(std::string_view message);
// For a method with neither bytecode nor a native: AbstractMethodError or UnsatisfiedLinkError.
Object* make_missing_body(JavaMethod& method);

[[noreturn]] void throw_java(std::string_view class_name, std::string_view message = {});

[[noreturn]] void throw_with_cause(std::string_view class_name, std::string_view message, Object* cause);
bool is_instance(const Object* object, std::string_view class_name);  // false for null

template <class T>
T* non_null(T* object) {
  if (!object) throw JavaException(make_null_pointer());
  return object;
}

}  // namespace mda::jit
