// A single-threaded JVM without an execution engine. A process has at most one.
#pragma once

#include <mda/jit/runtime/classes.h>
#include <mda/jit/runtime/engine.h>
#include <mda/jit/runtime/heap/heap.h>
#include <mda/jit/runtime/library.h>
#include <mda/jit/runtime/options.h>

#include <memory>

namespace mda::jit {

class Runtime {
 public:
  // Loads no class and does not call the engine. Throws Error if the JDK or the jar is unusable.
  Runtime(RuntimeOptions options, Engine& engine, Library& library);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  // Calls `body` on the guest's stack, where alone Java may run and objects may be allocated. May be called again. An
  // exception is rethrown to the caller.
  Exit run(const std::function<void()>& body);

  // Leave the guest's stack for good, through Engine::on_exit().
  [[noreturn]] void exit(int status, std::string error = {});
  [[noreturn]] void unsupported(std::string_view feature, std::string_view way_out = "run this program with java");

  LowMemory& low() { return low_; }
  VmState& state() { return state_; }
  Heap& heap() { return heap_; }
  Classes& classes() { return classes_; }
  Engine& engine() { return engine_; }
  Library& library() { return library_; }
  const RuntimeOptions& options() const { return options_; }
  const JdkImage& jdk() const { return *jdk_; }
  ClassPath& class_path() { return *class_path_; }
  uintptr_t lowest_stack_limit() const;  // still leaves room for the compiler and natives

 private:
  struct GuestStack;

  RuntimeOptions options_;
  Engine& engine_;
  Library& library_;
  std::unique_ptr<JdkImage> jdk_;
  std::unique_ptr<ClassPath> class_path_;
  LowMemory low_;
  VmState& state_;
  Heap heap_;
  Classes classes_;
  std::unique_ptr<GuestStack> stack_;
};

namespace detail {
inline Runtime* the_runtime = nullptr;
}
inline Runtime& runtime() { return *detail::the_runtime; }

}  // namespace mda::jit
