// A single-threaded JVM without an execution engine. A process has at most one.
#pragma once

#include <mda/jit/runtime/classes.h>
#include <mda/jit/runtime/engine.h>
#include <mda/jit/runtime/heap/heap.h>
#include <mda/jit/runtime/options.h>

#include <memory>

namespace mda::jit {

class Runtime {
 public:
  // Loads no class and does not call the engine. Throws std::runtime_error if the JDK or the jar is unusable.
  Runtime(RuntimeOptions options, Engine& engine);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  // Runs the program as the java launcher does, with its shutdown hooks. `main_class` is ignored for a jar.
  // Calls Engine::on_exit() once, however the program ends.
  Exit run_main(std::string_view main_class, std::span<const std::string> arguments);

  // Boots the class library if need be, then calls `body` on the guest's stack, where alone Java may run and objects
  // may be allocated. May be called again. An escaping JavaException is printed and gives status 1; any other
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
  const RuntimeOptions& options() const { return options_; }
  const JdkImage& jdk() const { return *jdk_; }
  ClassPath& class_path() { return *class_path_; }
  uintptr_t lowest_stack_limit() const;  // still leaves room for the compiler and natives
  std::string java_version() const;      // "17.0.15"

 private:
  struct GuestStack;

  RuntimeOptions options_;
  Engine& engine_;
  std::unique_ptr<JdkImage> jdk_;
  std::unique_ptr<ClassPath> class_path_;
  LowMemory low_;
  VmState& state_;
  Heap heap_;
  Classes classes_;
  std::unique_ptr<GuestStack> stack_;
  std::string jar_main_class_;
  bool booted_ = false;
};

namespace detail {
inline Runtime* the_runtime = nullptr;
}
inline Runtime& runtime() { return *detail::the_runtime; }

}  // namespace mda::jit
