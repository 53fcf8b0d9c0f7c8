// A JVM without an execution engine. A process has at most one.
#pragma once

#include <mda/jit/runtime/classes.h>
#include <mda/jit/runtime/engine.h>
#include <mda/jit/runtime/library.h>
#include <mda/jit/runtime/modules.h>
#include <mda/jit/runtime/options.h>

#include <memory>

namespace mda::jit {

class Runtime final : HeapOwner {
 public:
  // Loads no class and does not call the engine. Throws Error if the JDK is unusable.
  Runtime(RuntimeOptions options, Engine& engine, Library& library);
  ~Runtime() override;
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  // Starts a thread that may run Java. An exception that escapes from it ends the run.
  void start_thread(Threads::Start request);

  // Stops every thread for good, and makes end_descriptor() readable.
  [[noreturn]] void exit(int status, std::string error = {});
  int end_descriptor() const { return ended_; }
  Exit result() const;  // once the run has ended

  LowMemory& low() { return low_; }
  Heap& heap() { return heap_; }
  Classes& classes() { return classes_; }
  Modules& modules() { return modules_; }
  Engine& engine() { return engine_; }
  Library& library() { return library_; }
  const RuntimeOptions& options() const { return options_; }
  const JdkImage& jdk() const { return *jdk_; }
  int release() const { return release_; }  // of the JDK
  ClassPath& class_path() { return *class_path_; }
  int64_t uptime_ms() const;
  int processors() const;
  void add_property(std::string key, std::string value);    // before the run; one that was given overrides it
  const std::string* property(std::string_view key) const;  // as it was given at the start; null if it was not

  const int64_t started_ms;  // since the Unix epoch

 private:
  void scan_stack(const JavaThread& thread, const void* top, const VisitWords& visit) override {
    engine_.scan_stack(thread, top, visit);
  }
  std::vector<Object*> reach_running_code() override { return engine_.reach_running_code(); }
  void drop_dead_code(const std::unordered_set<const Object*>& dead) override { engine_.drop_dead_code(dead); }
  bool needs_handling(Object& reference) override { return library_.needs_handling(reference); }
  void on_dead_objects() override { library_.handle_dead_objects(); }
  [[noreturn]] void refuse_length(int32_t length) override;
  [[noreturn]] void refuse_memory(std::string_view message) override;

  RuntimeOptions options_;
  Engine& engine_;
  Library& library_;
  std::unique_ptr<ClassPath> class_path_;
  std::unique_ptr<JdkImage> jdk_;
  const int release_;
  LowMemory low_;
  Threads& threads_;
  Heap heap_;
  Classes classes_;
  Modules modules_{*jdk_};
  int ended_;
  Exit result_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

namespace detail {
inline Runtime* the_runtime = nullptr;
}
inline Runtime& runtime() { return *detail::the_runtime; }

}  // namespace mda::jit
