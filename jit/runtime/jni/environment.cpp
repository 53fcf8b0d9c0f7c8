// The table of JNI functions, and those on classes, exceptions, references and monitors.
#include <fmt/core.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/jni/functions.h>
#include <mda/jit/runtime/natives/startup.h>
#include <mda/jit/runtime/natives/threads.h>
#include <mda/jit/runtime/threads/monitors.h>

#include <cstring>

namespace mda::jit {
namespace {

JavaThread::Jni& jni_state() { return JavaThread::current().jni; }

// That of the native method's class; or, while a library is being loaded, of the class that asked for it.
ClassLoader* context_class_loader() {
  const JavaMethod* method = jni_state().method;
  if (method == nullptr) return nullptr;
  if (method->holder->name != "jdk/internal/loader/NativeLibraries") return method->holder->loader;
  return klass_of(call_static(method->holder->name, "getFromClass")).loader;
}

Object* find_class(std::string_view name) {
  const bool is_descriptor = name.starts_with('L') && name.ends_with(';');
  Klass& klass = runtime().classes().load(is_descriptor ? class_name_of(name) : name, context_class_loader());
  initialize(klass);
  return mirror_of(klass);
}

JniStatus throw_new(Klass& klass, const char* message) {
  JavaMethod* constructor = klass.declared_method("<init>", message != nullptr ? "(Ljava/lang/String;)V" : "()V");
  if (constructor == nullptr) throw_java("java/lang/NoSuchMethodError", klass.java_name() + ".<init>");
  Object* exception = allocate_instance(klass);
  message != nullptr ? call<void>(*constructor, exception, new_string(message)) : call<void>(*constructor, exception);
  jni_state().exception = exception;
  return JniStatus::ok;
}

JniStatus register_natives(Klass& klass, const JNINativeMethod* entries, jint count) {
  for (const JNINativeMethod& entry : std::span{entries, static_cast<size_t>(count)}) {
    JavaMethod* method = find_method(klass, entry.name, entry.signature);
    if (method == nullptr || (method->flags & access::native) == 0)
      throw_java("java/lang/NoSuchMethodError", fmt::format("Method '{}' is not declared as native",
                                                            source_signature(klass.name, entry.name, entry.signature)));
    method->jni_function = entry.fnPtr;
  }
  return JniStatus::ok;
}

void add_class_functions(JniTable& table) {
  table.FindClass = JniFunction{[](const char* name) { return find_class(name); }};
  table.DefineClass = JniFunction{[](const char* name, Object* loader, const jbyte* bytes, jsize size) {
    return mirror_of(define_for_loader(loader, name != nullptr ? name : "",
                                       {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(size)}));
  }};
  table.GetSuperclass = JniFunction{
      [](Klass& klass) { return klass.super != nullptr && !klass.is_interface() ? mirror_of(*klass.super) : nullptr; }};
  table.IsAssignableFrom = JniFunction{[](Klass& klass, Klass& target) { return is_subtype(klass, target); }};
  table.GetObjectClass = JniFunction{[](Object* object) { return mirror_of(non_null(object)->klass()); }};
  table.IsInstanceOf =
      JniFunction{[](Object* object, Klass& klass) { return object == nullptr || is_subtype(object->klass(), klass); }};
  table.AllocObject = JniFunction{[](Klass& klass) { return allocate_instance(klass); }};
  table.GetModule = JniFunction{[](Klass& klass) { return module_of(klass); }};
  table.RegisterNatives = JniFunction{
      [](Klass& klass, const JNINativeMethod* entries, jint count) { return register_natives(klass, entries, count); }};
  table.UnregisterNatives = JniFunction{[](Klass& klass) {
    for (JavaMethod& method : klass.methods) method.jni_function = nullptr;
    return JniStatus::ok;
  }};
}

void add_exception_functions(JniTable& table) {
  table.Throw = JniFunction{[](Object* exception) { return jni_state().exception = exception, JniStatus::ok; }};
  table.ThrowNew = JniFunction{[](Klass& klass, const char* message) { return throw_new(klass, message); }};
  table.ExceptionOccurred = JniFunction{[] { return jni_state().exception; }};
  table.ExceptionCheck = [](JNIEnv*) -> jboolean { return jni_state().exception != nullptr; };
  table.ExceptionClear = JniFunction{[] { jni_state().exception = nullptr; }};
  table.ExceptionDescribe = JniFunction{[] {
    Object* exception = std::exchange(jni_state().exception, nullptr);
    if (exception == nullptr) return;
    fmt::print(stderr, "Exception in thread \"{}\" ", to_utf8(field<Object*>(current_thread(), "name")));
    call_virtual<void>(exception, "printStackTrace()");
  }};
  table.FatalError = JniFunction{
      [](const char* message) { runtime().exit(1, fmt::format("fatal error in a native method: {}", message)); }};
}

void add_reference_functions(JniTable& table) {
  table.NewLocalRef = JniFunction{[](Object* object) { return object; }};
  table.NewGlobalRef = JniFunction{[](Object* object) { return RawReference{new_global(object, false)}; }};
  table.NewWeakGlobalRef = JniFunction{[](Object* object) { return RawReference{new_global(object, true)}; }};
  table.DeleteLocalRef = JniFunction{[](RawReference local) { delete_local(local.reference); }};
  table.DeleteGlobalRef = table.DeleteWeakGlobalRef =
      JniFunction{[](RawReference global) { delete_global(global.reference); }};
  table.IsSameObject = JniFunction{[](Object* a, Object* b) { return a == b; }};
  table.GetObjectRefType = [](JNIEnv*, jobject reference) { return type_of_reference(reference); };
  table.EnsureLocalCapacity = [](JNIEnv*, jint capacity) { return capacity >= 0 ? JNI_OK : JNI_ERR; };
  table.PushLocalFrame =
      JniFunction{[](jint) { return jni_state().frames.push_back(jni_state().locals.size()), JniStatus::ok; }};
  table.PopLocalFrame = JniFunction{[](Object* result) {
    JavaThread::Jni& jni = jni_state();
    if (jni.frames.empty()) return result;
    jni.locals.resize(jni.frames.back());
    jni.frames.pop_back();
    return result;
  }};
}

bool is_direct_buffer(Object* object) { return is_instance(object, "sun/nio/ch/DirectBuffer"); }

void add_other_functions(JniTable& table) {
  table.GetVersion = [](JNIEnv*) { return newest_jni_version(); };
  table.GetJavaVM = [](JNIEnv*, JavaVM** vm) { return *vm = java_vm(), JNI_OK; };
  table.MonitorEnter =
      JniFunction{[](Object* object) { return enter_monitor_out_of_order(non_null(object)), JniStatus::ok; }};
  table.MonitorExit = JniFunction{[](Object* object) {
    if (!holds_monitor(non_null(object)))
      throw_java("java/lang/IllegalMonitorStateException", "current thread is not owner");
    return exit_monitor_out_of_order(object), JniStatus::ok;
  }};
  table.NewDirectByteBuffer = JniFunction{[](void* address, jlong bytes) { return new_direct_buffer(address, bytes); }};
  table.GetDirectBufferAddress = JniFunction{[](Object* buffer) {
    return is_direct_buffer(buffer) ? known_field<void*, "java/nio/Buffer", "address">(buffer) : nullptr;
  }};
  table.GetDirectBufferCapacity = JniFunction{[](Object* buffer) {
    return is_direct_buffer(buffer) ? known_field<int32_t, "java/nio/Buffer", "capacity">(buffer) : -1;
  }};
}

// The header is JDK 17's, and 21 and 24 each added a function.
struct NewestJniTable {
  void* common[offsetof(JniTable, GetModule) / sizeof(void*) + 1];
  jboolean (*IsVirtualThread)(JNIEnv*, jobject);
  jlong (*GetStringUTFLengthAsLong)(JNIEnv*, jstring);
};

const JniTable* make_jni_table() {
  JniTable table{};
  for (const auto add : {add_class_functions, add_exception_functions, add_reference_functions, add_other_functions,
                         add_member_functions, add_array_and_string_functions})
    add(table);
  static NewestJniTable newest;
  std::memcpy(newest.common, &table, sizeof newest.common);
  newest.IsVirtualThread =
      JniFunction{[](Object* thread) { return is_instance(thread, "java/lang/BaseVirtualThread"); }};
  newest.GetStringUTFLengthAsLong = JniFunction{[](Object* string) { return to_modified_utf8(string).size(); }};
  return reinterpret_cast<const JniTable*>(&newest);
}

}  // namespace

JNIEnv* jni_environment() {
  static const JniTable* const table = make_jni_table();
  thread_local JNIEnv environment;
  environment.functions = table;
  return &environment;
}

}  // namespace mda::jit
