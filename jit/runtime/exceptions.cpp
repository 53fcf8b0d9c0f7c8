// Makes the exceptions that the VM raises.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/strings.h>

namespace mda::jit {
namespace {

constexpr size_t stack_allowance_bytes = size_t{128} << 10;

}  // namespace

JavaException::JavaException(Object* thrown) : throwable(JavaThread::current().thrown = thrown) {}

Object* make_exception(std::string_view class_name, std::string_view message) {
  try {
    if (message.empty()) return construct(class_name, "()");
    return construct(class_name, "(Ljava/lang/String;)", new_string(message));
  } catch (const JavaException& failure) {
    return failure.throwable;
  }
}

void throw_java(std::string_view class_name, std::string_view message) {
  throw JavaException(make_exception(class_name, message));
}

void throw_with_cause(std::string_view class_name, std::string_view message, Object* cause) {
  Object* exception = make_exception(class_name, message);
  field<Object*>(exception, "cause") = cause;
  throw JavaException(exception);
}

bool is_instance(const Object* object, std::string_view class_name) {
  Klass* klass = runtime().classes().peek(class_name);
  return object && klass && is_subtype(object->klass(), *klass);
}

Object* make_null_pointer() { return make_exception("java/lang/NullPointerException"); }
Object* make_division_by_zero() { return make_exception("java/lang/ArithmeticException", "/ by zero"); }
Object* make_array_store(Klass& value) { return make_exception("java/lang/ArrayStoreException", dotted(value.name)); }

Object* make_index_out_of_bounds(int32_t index, int32_t length) {
  return make_exception("java/lang/ArrayIndexOutOfBoundsException",
                        fmt::format("Index {} out of bounds for length {}", index, length));
}

Object* make_negative_array_size(int32_t length) {
  return make_exception("java/lang/NegativeArraySizeException", std::to_string(length));
}

Object* make_class_cast(Klass& actual, Klass& target) {
  return make_exception("java/lang/ClassCastException",
                        fmt::format("class {} cannot be cast to class {} ({})", dotted(actual.name),
                                    dotted(target.name), runtime().modules().describe(actual, target)));
}

StackAllowance::StackAllowance() : usual_limit_(JavaThread::current().stack_limit()) {
  JavaThread& thread = JavaThread::current();
  const uintptr_t wanted = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack_allowance_bytes;
  thread.set_stack_limit(std::min(usual_limit_, std::max(wanted, thread.lowest_stack_limit())));
}

StackAllowance::~StackAllowance() { JavaThread::current().set_stack_limit(usual_limit_); }

Object* make_stack_overflow() {
  thread_local bool making = false;
  if (std::exchange(making, true)) runtime().exit(1, "the stack overflowed while StackOverflowError was being made");
  const Finally done{[] { making = false; }};
  const StackAllowance allowance;
  return make_exception("java/lang/StackOverflowError");
}

// Where not even the overdraft has room for another, the first one serves again.
Object* make_out_of_memory(std::string_view message) {
  static std::atomic<Object*> first;
  thread_local bool making = false;
  if (making && first == nullptr) runtime().exit(1, "the heap filled up while OutOfMemoryError was being made");
  if (std::exchange(making, true)) return first;
  const Finally done{[] { making = false; }};
  const Heap::Overdraft overdraft;
  Object* error = make_exception("java/lang/OutOfMemoryError", message);
  made_once(first, [&] { return runtime().heap().pin(error); });
  return error;
}

Object* make_missing_body(JavaMethod& method) {
  if (method.is_abstract())
    return make_exception("java/lang/AbstractMethodError",
                          fmt::format("Missing implementation of resolved method 'abstract {}'", method.java_name()));
  return make_exception("java/lang/UnsatisfiedLinkError", fmt::format("'{}'", method.java_name()));
}

}  // namespace mda::jit
