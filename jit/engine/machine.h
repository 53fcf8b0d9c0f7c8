// The parts of a Vm, tied together. To the runtime it is the Engine that runs bytecode.
#pragma once

#include <mda/jit/classfile/class_path.h>
#include <mda/jit/engine/faults.h>
#include <mda/jit/engine/signals.h>
#include <mda/jit/engine/transfer.h>
#include <mda/jit/profiling/allocation_tracker.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/x64/stubs.h>

namespace mda::jit {

class Machine final : public Engine {
 public:
  explicit Machine(VmOptions vm_options);
  static Machine& current() { return static_cast<Machine&>(jit::runtime().engine()); }

  const void* compile_stub() override { return stubs.compile; }
  uint64_t invoke(JavaMethod& method, std::span<const uint64_t> arguments) override;
  void walk_stack(const std::function<bool(JavaMethod&, int bci)>& visit) override;
  void on_exit() override;

  // Makes every MDO exact.
  void publish_counts();

  const VmOptions options;
  Runtime runtime;
  const std::string jar_main_class = options.runtime.jar.empty() ? "" : runtime.class_path().main_class();
  x64::CodeCache cache;
  const x64::Stubs stubs;
  CodeTable table{cache};
  std::unique_ptr<EventProvider> events;
  Compiler compiler;
  TierControl tiers;
  Transfers transfers;
  AllocationTracker allocations{options.allocation_listeners};
  const int64_t started_ms = unix_time_ms();
  std::optional<std::string> command;  // the main class or jar
  const FaultHandler faults{*this};
  std::optional<TerminationSignals> termination;
  bool has_exited = false;
  bool interrupted = false;  // by a signal, in code that was not at a site

 private:
  template <class Visit>
  void for_each_frame(Visit&& visit);
  std::unordered_set<const CompiledCode*> code_in_use();

  std::vector<void*> outer_runs_;  // VmState::last_java_sp at each invoke() in progress
};

// In traps.cpp: what the stubs call.
x64::Handlers trap_handlers();

}  // namespace mda::jit
