// The Java Native Interface, through which the JDK's own libraries and the program's run.
#pragma once

#include <jni.h>
#include <mda/jit/runtime/natives/native.h>

namespace mda::jit {

// In references.cpp. A local reference is the object's own address, which it pins.
Object* object_of(jobject reference);
jobject new_local(Object* object);
void delete_local(jobject reference);
jobject new_global(Object* object, bool is_weak);
void delete_global(jobject reference);
jobjectRefType type_of_reference(jobject reference);

// In environment.cpp and invocation.cpp.
JNIEnv* jni_environment();
JavaVM* java_vm();
jint newest_jni_version();
bool is_jni_version(jint version);

// In native_calls.cpp: gives the method a native that finds its C function, and calls it.
void call_through_jni(JavaMethod& method);

// In libjvm.cpp: a function of the JDK's libjava, or null. The first call loads it, and a libjvm.so of ours.
void* libjava_function(const std::string& name);
// In entry_points.cpp: what that libjvm.so exports under this name.
void* jvm_entry_point(std::string_view name);

void add_strict_math_natives(Natives& natives);

// Runs `work` for native code, which is blocked. What it throws is left pending, and then `on_failure` is returned.
template <class Result, class Work>
Result in_vm(Result on_failure, Work work) noexcept {
  const JavaThread::Unblocked running;
  try {
    return work();
  } catch (...) {
    leave_pending();
    JavaThread& thread = JavaThread::current();
    thread.jni.exception = std::exchange(thread.state.pending_exception, nullptr);
    return on_failure;
  }
}

// Runs native code, with a frame of local references, and throws what it leaves pending. `finish` sees them still.
template <class Call, class Finish>
auto in_native(const JavaMethod* method, Call call, Finish finish) {
  JavaThread::Jni& jni = JavaThread::current().jni;
  jni.frames.push_back(jni.locals.size());
  const Finally leave{[&, locals = jni.locals.size(), frames = jni.frames.size() - 1,
                       outer = std::exchange(jni.method, method), pending = std::exchange(jni.exception, nullptr)] {
    jni.locals.resize(locals);
    jni.frames.resize(frames);
    jni.method = outer;
    jni.exception = pending;
  }};
  const auto result = blocking(call);
  if (jni.exception != nullptr) throw JavaException(jni.exception);
  return finish(result);
}

}  // namespace mda::jit
