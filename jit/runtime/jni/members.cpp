// The JNI functions on methods and fields. An id is the address of the JavaMethod or JavaField.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/jni/functions.h>
#include <mda/jit/runtime/values.h>

#include <cstdarg>

namespace mda::jit {
namespace {

template <bool is_static>
JavaMethod* method_id(Klass& klass, std::string_view name, std::string_view descriptor) {
  initialize(klass);
  JavaMethod* method =
      name.starts_with('<') ? klass.declared_method(name, descriptor) : find_method(klass, name, descriptor);
  if (method == nullptr || method->is_static() != is_static)
    throw_java("java/lang/NoSuchMethodError",
               fmt::format("{}{}.{}{}", is_static ? "static " : "", klass.descriptor(), name, descriptor));
  return method;
}

template <bool is_static>
JavaField* field_id(Klass& klass, std::string_view name, std::string_view descriptor) {
  initialize(klass);
  JavaField* field = find_field(klass, name, descriptor);
  if (field == nullptr || field->is_static() != is_static)
    throw_java("java/lang/NoSuchFieldError", fmt::format("{}.{} {}", klass.java_name(), name, descriptor));
  return field;
}

uint64_t next_argument(const jvalue*& values, ValueKind kind) {
  const jvalue& value = *values++;
  return kind == ValueKind::reference ? to_bits(object_of(value.l)) : load_value(kind, &value).bits;
}

// NOLINTBEGIN(clang-analyzer-valist.Uninitialized): the caller has started it
uint64_t next_argument(va_list values, ValueKind kind) {
  switch (kind) {
    case ValueKind::reference: return to_bits(object_of(va_arg(values, jobject)));
    case ValueKind::long_: return to_bits(va_arg(values, jlong));
    case ValueKind::float_: return to_bits(static_cast<float>(va_arg(values, double)));
    case ValueKind::double_: return to_bits(va_arg(values, double));
    default: return value_from_bits(kind, to_bits(va_arg(values, jint))).bits;
  }
}
// NOLINTEND(clang-analyzer-valist.Uninitialized)

enum class JniCall : uint8_t { virtual_, exact, static_, construct };

// `subject` is the receiver, or else the class.
template <class Values>
uint64_t call_from_jni(JniCall how, jobject subject, jmethodID id, Values values) {
  JavaMethod* method = reinterpret_cast<JavaMethod*>(id);
  std::array<uint64_t, ThreadState::most_spilled> bits;  // on the stack, where the collector looks
  size_t count = 0;
  Object* receiver = how == JniCall::static_ ? nullptr : non_null(object_of(subject));
  if (how == JniCall::construct) receiver = allocate_instance(klass_of(receiver));
  if (how == JniCall::virtual_ && !method->can_bind_statically()) method = &select(receiver->klass(), *method);
  if (receiver != nullptr) bits[count++] = to_bits(receiver);
  const Signature signature{method->descriptor, false};
  for (const ValueKind kind : signature.arguments()) {
    const uint64_t argument = next_argument(values, kind);
    bits[count++] = kind == ValueKind::boolean ? uint64_t{argument != 0} : argument;
  }
  const uint64_t result = runtime().engine().invoke(*method, {bits.data(), count});
  return how == JniCall::construct ? to_bits(receiver) : result;
}

// The three forms of a call. `Class` is jclass where a class comes between the subject and the method.
template <class Result, JniCall how, class Subject, class... Class>
struct JniCalls {
  template <class Values>
  static Result with(JNIEnv*, Subject subject, Class..., jmethodID id, Values values) {
    const uint64_t bits = in_vm(uint64_t{0}, [&] {
      const uint64_t result = call_from_jni(how, subject, id, values);
      return std::is_pointer_v<Result> ? to_bits(new_local(from_address<Object>(result))) : result;
    });
    return from_bits<Result>(bits);
  }
  static Result variadic(JNIEnv* environment, Subject subject, Class... classes, jmethodID id, ...) {
    va_list values;
    va_start(values, id);
    const Finally end{[&] { va_end(values); }};
    return with(environment, subject, classes..., id, values);
  }
  static void fill(auto& plain, auto& with_list, auto& with_array) {
    plain = variadic;
    with_list = with;
    with_array = with;
  }
};

template <class T>
auto load_field(Object* object, const JavaField& field) {
  const T value = from_bits<T>(load_value(field.kind, &field.in<char>(field.is_static() ? nullptr : object)).bits);
  if (field.is_volatile()) std::atomic_thread_fence(std::memory_order_acquire);
  return value;
}

template <class T>
void store_field(Object* object, const JavaField& field, T value) {
  store_value({field.kind, field.kind == ValueKind::boolean ? to_bits(value) & 1 : to_bits(value)},
              &field.in<char>(field.is_static() ? nullptr : object));
  if (field.is_volatile()) full_fence();
}

template <class T>
void fill_field_access(auto& get, auto& set, auto& get_static, auto& set_static) {
  const JniFunction load{[](Object* object, JavaField& field) { return load_field<T>(object, field); }};
  const JniFunction store{[](Object* object, JavaField& field, T value) { store_field(object, field, value); }};
  get = load;
  get_static = load;
  set = store;
  set_static = store;
}

}  // namespace

void add_member_functions(JniTable& table) {
  table.GetMethodID =
      JniFunction{[](Klass& klass, const char* name, const char* type) { return method_id<false>(klass, name, type); }};
  table.GetStaticMethodID =
      JniFunction{[](Klass& klass, const char* name, const char* type) { return method_id<true>(klass, name, type); }};
  table.GetFieldID =
      JniFunction{[](Klass& klass, const char* name, const char* type) { return field_id<false>(klass, name, type); }};
  table.GetStaticFieldID =
      JniFunction{[](Klass& klass, const char* name, const char* type) { return field_id<true>(klass, name, type); }};
  table.FromReflectedMethod = JniFunction{
      [](Object* reflected) { return initialize(*reflected_method(reflected).holder), &reflected_method(reflected); }};
  table.FromReflectedField = JniFunction{
      [](Object* reflected) { return initialize(*reflected_field(reflected).holder), &reflected_field(reflected); }};
  table.ToReflectedMethod = JniFunction{[](Object*, JavaMethod& method, jboolean) { return reflect_method(method); }};
  table.ToReflectedField = JniFunction{[](Object*, JavaField& field, jboolean) { return reflect_field(field); }};
  JniCalls<jobject, JniCall::construct, jclass>::fill(table.NewObject, table.NewObjectV, table.NewObjectA);

#define MDA_JNI_CALLS(Name, type, ...)                                                                               \
  JniCalls<type, JniCall::virtual_, jobject>::fill(table.Call##Name##Method, table.Call##Name##MethodV,              \
                                                   table.Call##Name##MethodA);                                       \
  JniCalls<type, JniCall::exact, jobject, jclass>::fill(                                                             \
      table.CallNonvirtual##Name##Method, table.CallNonvirtual##Name##MethodV, table.CallNonvirtual##Name##MethodA); \
  JniCalls<type, JniCall::static_, jclass>::fill(table.CallStatic##Name##Method, table.CallStatic##Name##MethodV,    \
                                                 table.CallStatic##Name##MethodA);
#define MDA_JNI_FIELDS(Name, type, ...)                                                                 \
  fill_field_access<type>(table.Get##Name##Field, table.Set##Name##Field, table.GetStatic##Name##Field, \
                          table.SetStatic##Name##Field);
  MDA_JNI_PRIMITIVES(MDA_JNI_CALLS)
  MDA_JNI_CALLS(Object, jobject, reference)
  MDA_JNI_CALLS(Void, void, void_)
  MDA_JNI_PRIMITIVES(MDA_JNI_FIELDS)
  MDA_JNI_FIELDS(Object, Object*, reference)
#undef MDA_JNI_CALLS
#undef MDA_JNI_FIELDS
}

}  // namespace mda::jit
