// The functions of libjvm.so that the JDK's libraries call for their own work. Most of the others serve a single native
// of libjava's, which the VM has itself and so spares the way through JNI.
#include <fmt/core.h>
#include <mda/jit/runtime/jni/jni.h>

#include <dlfcn.h>

#include <cstdarg>
#include <cstdio>

namespace mda::jit {
namespace {

uint64_t missing_entry_point() {
  return in_vm(uint64_t{0}, []() -> uint64_t {
    const JavaMethod* method = JavaThread::current().jni.method;
    throw_java("java/lang/UnsupportedOperationException",
               fmt::format("mda has no support for {}",
                           method != nullptr ? method->java_name() : "this function of the VM's"));
  });
}

int print_to_buffer(char* text, size_t size, const char* format, va_list arguments) {
  const int length = std::vsnprintf(text, size, format, arguments);
  return length >= 0 && static_cast<size_t>(length) < size ? length : -1;
}

template <auto print, class... Args>
int variadic(Args... leading, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int result = print(leading..., format, arguments);
  va_end(arguments);
  return result;
}

void* load_library(const char* path) {
  if (void* library = dlopen(path, RTLD_LAZY)) return library;
  const std::string message = fmt::format("{}: {}", path, dlerror());
  return in_vm<void*>(nullptr, [&]() -> void* { throw_java("java/lang/UnsatisfiedLinkError", message); });
}

// The natives of java.lang.management are the VM's own, but their libraries ask for this table, and for its version.
void* management_interface(jint version) {
  constexpr size_t functions = 64, version_index = 2;
  static jint asked_for = version;
  static std::array<void*, functions> table = [] {
    std::array<void*, functions> made{};
    made.fill(reinterpret_cast<void*>(&missing_entry_point));
    made[version_index] = reinterpret_cast<void*>(+[] { return asked_for; });
    return made;
  }();
  return table.data();
}

template <class Function>
void* address_of(Function* function) {
  return reinterpret_cast<void*>(function);
}

}  // namespace

void* jvm_entry_point(std::string_view name) {
  using RawMonitor = std::recursive_mutex;
  const auto yes = address_of(+[] { return true; }), no = address_of(+[] { return false; });
  const std::pair<std::string_view, void*> entry_points[] = {
      {"jio_vsnprintf", address_of(print_to_buffer)},
      {"jio_snprintf", address_of(variadic<print_to_buffer, char*, size_t>)},
      {"jio_vfprintf", address_of(std::vfprintf)},
      {"jio_fprintf", address_of(std::fprintf)},
      {"jio_printf", address_of(std::printf)},
      {"JNI_GetCreatedJavaVMs", address_of(+[](JavaVM** vms, jsize room, jsize* count) {
         if (room > 0) *vms = java_vm();
         if (count != nullptr) *count = 1;
         return JNI_OK;
       })},
      {"JNI_CreateJavaVM", address_of(+[] { return JNI_EEXIST; })},
      {"JVM_ActiveProcessorCount", address_of(+[] { return runtime().processors(); })},
      {"JVM_CurrentTimeMillis", address_of(+[] { return runtime().started_ms + runtime().uptime_ms(); })},
      {"JVM_NanoTime", address_of(+[] { return std::chrono::steady_clock::now().time_since_epoch().count(); })},
      {"JVM_FindLibraryEntry", address_of(dlsym)},
      {"JVM_LoadLibrary", address_of(load_library)},
      {"JVM_UnloadLibrary", address_of(dlclose)},
      {"JVM_GetManagement", address_of(management_interface)},
      {"JVM_GetTemporaryDirectory", address_of(+[](JNIEnv* env) { return env->NewStringUTF("/tmp"); })},
      {"JVM_IsContainerized", no},
      {"JVM_IsFinalizationEnabled", yes},
      {"JVM_IsStaticallyLinked", no},
      {"JVM_IsSupportedJNIVersion", address_of(is_jni_version)},
      {"JVM_IsUseContainerSupport", yes},
      {"JVM_NativePath", address_of(+[](char* path) { return path; })},
      {"JVM_RawMonitorCreate", address_of(+[] { return new RawMonitor; })},
      {"JVM_RawMonitorDestroy", address_of(+[](RawMonitor* monitor) { delete monitor; })},
      {"JVM_RawMonitorEnter", address_of(+[](RawMonitor* monitor) { return monitor->lock(), JNI_OK; })},
      {"JVM_RawMonitorExit", address_of(+[](RawMonitor* monitor) { monitor->unlock(); })}};
  for (const auto& [known_name, function] : entry_points)
    if (name == known_name) return function;
  return address_of(missing_entry_point);
}

}  // namespace mda::jit
