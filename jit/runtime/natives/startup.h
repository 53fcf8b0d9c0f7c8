// What java sets up before main, and mdarun on first use: the properties, the loaders and the module system.
#pragma once

#include <mda/jit/runtime/objects/klass.h>
#include <mda/jit/runtime/threads/java_thread.h>

namespace mda::jit {

class Stage {
 public:
  constexpr Stage(const char* name, void (*work)()) : name_(name), work_(work) {}

  // Does the work once, and has other threads wait for it. Returns false to the thread that is in the midst of it.
  bool reach();

 private:
  const char* name_;
  void (*work_)();
  const JavaThread* worker_ = nullptr;
  std::atomic<bool> is_reached_ = false;
};

// While one lives, this thread does a loader's work, for which a security manager's policy allows anything.
class LoaderWork {
 public:
  LoaderWork() { ++depth_; }
  ~LoaderWork() { --depth_; }
  static bool is_going_on() { return depth_ != 0; }

 private:
  static inline thread_local int depth_ = 0;
};

// In properties.cpp.
bool reach_properties();
const std::string& native_encoding();
std::string standard_stream_encoding(std::string_view stream);  // of "out" or "err"; empty for the default
// libjava converts file names, and its own messages, in the encoding that it was last told of.
inline void (*reset_jni_encoding)() = nullptr;

// In modules.cpp.
bool reach_modules();
Object* module_of(Klass& klass);

// In loaders.cpp.
inline constexpr std::string_view loaders_class = "jdk/internal/loader/ClassLoaders";
inline bool is_on_class_path(const Klass& klass) {
  return klass.origin == Klass::Origin::user && !klass.location.empty();
}
Object* url_of(const Klass& klass);  // of its place there
Object* app_loader();
Object* system_loader();
Object* loader_of(Klass& klass);          // null for the boot loader
Ref<Object>& loader_field(Klass& klass);  // of its mirror, which may not have been filled
Object* protection_domain_of(Klass& klass);
Klass& define_for_loader(Object* loader, std::string_view name, Bytes bytes);
void ask_module_path(std::string_view class_name);

}  // namespace mda::jit
