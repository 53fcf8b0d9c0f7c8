// The parts of a Vm, tied together. To the runtime it is the Engine that runs bytecode.
#pragma once

#include <mda/jit/profiling/allocation_tracker.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/engine/transfer.h>
#include <mda/jit/x64/stubs.h>

namespace mda::jit {

class Machine final : public Engine {
 public:
  explicit Machine(VmOptions vm_options);
  static Machine& current() { return static_cast<Machine&>(jit::runtime().engine()); }

  const void* compile_stub() override { return backend.stubs().compile; }
  uint64_t invoke(JavaMethod& method, std::span<const uint64_t> arguments) override;
  void walk_stack(const std::function<bool(JavaMethod&, int bci)>& visit) override;
  void on_exit() override;

  // Makes every MDO exact.
  void publish_counts();

  const VmOptions options;
  Runtime runtime;
  x64::Backend backend;
  CodeTable table;
  std::unique_ptr<EventProvider> events;
  Compiler compiler;
  TierControl tiers;
  Transfers transfers;
  AllocationTracker allocations{options.allocation_listeners};
  const int64_t started_ms = unix_time_ms();
  std::optional<std::string> command;  // the main class or jar
  bool interrupted = false;            // by a signal, in code that was not at a site

 private:
  template <class Visit>
  void for_each_frame(Visit&& visit);

  std::vector<void*> outer_runs_;  // VmState::last_java_sp at each invoke() in progress
};

// In traps.cpp: what the stubs call.
x64::Handlers trap_handlers();
// In signals.cpp.
void catch_null_faults();
void catch_termination_signals();

}  // namespace mda::jit
