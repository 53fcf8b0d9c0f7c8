// JavaVM: the way in for threads that native code has started.
#include <fmt/core.h>
#include <mda/jit/runtime/jni/jni.h>
#include <mda/jit/runtime/natives/threads.h>
#include <mda/layout/error.h>

namespace mda::jit {
namespace {

thread_local bool was_attached = false;

template <Threads::Kind kind>
jint attach_thread(JavaVM*, void** environment, void* settings) {
  *environment = jni_environment();
  if (JavaThread::current_or_null() != nullptr) return JNI_OK;
  try {
    threads().attach(kind);
  } catch (const Error&) {
    return JNI_ENOMEM;
  }
  was_attached = true;
  return in_vm(JNI_ERR, [given = static_cast<const JavaVMAttachArgs*>(settings)] {
    const bool is_named = given != nullptr && given->name != nullptr;
    make_thread_object(is_named ? given->name : fmt::format("Thread-{}", JavaThread::current().index),
                       given != nullptr ? object_of(given->group) : nullptr);
    field<Object*>(current_thread(), "contextClassLoader") = nullptr;
    return JNI_OK;
  });
}

jint detach_thread(JavaVM*) {
  if (JavaThread::current_or_null() == nullptr) return JNI_OK;
  if (!was_attached || JavaThread::current().runs != nullptr) return JNI_ERR;
  in_vm(JNI_ERR, [] {
    if (Object* uncaught = std::exchange(JavaThread::current().jni.exception, nullptr)) report_uncaught(uncaught);
    return end_current_thread(), JNI_OK;
  });
  threads().detach();
  was_attached = false;
  return JNI_OK;
}

jint get_environment(JavaVM*, void** environment, jint version) {
  const jint status = JavaThread::current_or_null() == nullptr ? JNI_EDETACHED
                      : is_jni_version(version)                ? JNI_OK
                                                               : JNI_EVERSION;
  *environment = status == JNI_OK ? jni_environment() : nullptr;
  return status;
}

}  // namespace

// Since 9 it is the last release that changed JNI.
jint newest_jni_version() { return (runtime().release() >= 25 ? 24 : runtime().release() >= 21 ? 21 : 10) << 16; }
bool is_jni_version(jint version) { return version >= JNI_VERSION_1_1 && version <= newest_jni_version(); }

JavaVM* java_vm() {
  static constexpr JNIInvokeInterface_ functions{nullptr,
                                                 nullptr,
                                                 nullptr,
                                                 [](JavaVM*) { return JNI_ERR; },  // the launcher destroys it
                                                 attach_thread<Threads::Kind::user>,
                                                 detach_thread,
                                                 get_environment,
                                                 attach_thread<Threads::Kind::daemon>};
  static JavaVM vm{&functions};
  return &vm;
}

}  // namespace mda::jit
