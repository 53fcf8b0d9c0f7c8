// What the parts of the table of JNI functions share.
#pragma once

#include <mda/jit/runtime/jni/jni.h>

namespace mda::jit {

using JniTable = JNINativeInterface_;

// Each of the types that a field or an element can have, as JNI names it.
#define MDA_JNI_PRIMITIVES(X)   \
  X(Boolean, jboolean, boolean) \
  X(Byte, jbyte, byte)          \
  X(Char, jchar, char_)         \
  X(Short, jshort, short_) X(Int, jint, int_) X(Long, jlong, long_) X(Float, jfloat, float_) X(Double, jdouble, double_)

// A result that is JNI_ERR once the function has thrown.
enum class JniStatus : jint { ok = JNI_OK };
// An argument or a result that is passed as it is.
struct RawReference {
  jobject reference;
};

template <class T>
struct JniArgument {
  T value;

  operator T() const requires(!std::is_convertible_v<T, jobject>) { return value; }
  operator RawReference() const requires std::is_convertible_v<T, jobject> { return {value}; }
  operator Object*() const requires std::is_convertible_v<T, jobject> { return object_of(value); }
  operator Array*() const requires std::is_convertible_v<T, jarray> {
    return static_cast<Array*>(non_null(object_of(value)));
  }
  operator String*() const requires std::is_same_v<T, jstring> {
    return static_cast<String*>(non_null(object_of(value)));
  }
  operator Klass&() const requires std::is_same_v<T, jclass> { return klass_of(non_null(object_of(value))); }
  operator JavaMethod&() const requires std::is_same_v<T, jmethodID> { return *reinterpret_cast<JavaMethod*>(value); }
  operator JavaField&() const requires std::is_same_v<T, jfieldID> { return *reinterpret_cast<JavaField*>(value); }
};

template <class Result, class T>
Result to_jni(T value) {
  if constexpr (std::is_same_v<T, RawReference>)
    return static_cast<Result>(value.reference);
  else if constexpr (std::is_convertible_v<Result, jobject>)
    return static_cast<Result>(new_local(value));
  else if constexpr (std::is_pointer_v<Result>)
    return reinterpret_cast<Result>(value);
  else
    return static_cast<Result>(value);
}

// Makes a lambda without captures a JNI function of whatever type it is assigned to. It gets no JNIEnv, and the VM's
// own types for JNI's.
template <class Lambda>
struct JniFunction {
  explicit JniFunction(Lambda) {}

  template <class Result, class... Args>
  static Result call(JNIEnv*, Args... arguments) {
    const auto run = [&] { return Lambda{}(JniArgument<Args>{arguments}...); };
    if constexpr (std::is_void_v<Result>)
      in_vm(0, [&] { return run(), 0; });
    else if constexpr (std::is_same_v<decltype(run()), JniStatus>)
      return in_vm(JNI_ERR, [&] { return run(), JNI_OK; });
    else
      return in_vm(Result{}, [&] { return to_jni<Result>(run()); });
  }

  template <class Result, class... Args>
  using Pointer = Result (*)(JNIEnv*, Args...);
  template <class Result, class... Args>
  operator Pointer<Result, Args...>() const {
    return call<Result, Args...>;
  }
};

void add_member_functions(JniTable& table);
void add_array_and_string_functions(JniTable& table);

}  // namespace mda::jit
