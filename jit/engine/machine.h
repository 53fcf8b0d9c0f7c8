// The parts of a Vm, tied together. To the runtime it is the Engine that runs bytecode.
#pragma once

#include <mda/jit/classfile/class_path.h>
#include <mda/jit/engine/faults.h>
#include <mda/jit/engine/transfer.h>
#include <mda/jit/profiling/allocation_tracker.h>
#include <mda/jit/runtime/natives/signals.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/x64/stubs.h>

namespace mda::jit {

class Machine final : public Engine {
 public:
  explicit Machine(VmOptions vm_options);
  static Machine& current() { return static_cast<Machine&>(jit::runtime().engine()); }

  const void* compile_stub() override { return stubs.compile; }
  uint64_t invoke(JavaMethod& method, std::span<const uint64_t> arguments) override;
  void walk_stack(const JavaThread& thread, const std::function<bool(JavaMethod&, int bci)>& visit) override;
  void scan_stack(const JavaThread& thread, const void* top, const HeapOwner::VisitWords& visit) override;
  std::vector<Object*> reach_running_code() override;
  void drop_dead_code(const std::unordered_set<const Object*>& dead) override;

  // Makes every MDO and site counter exact. The world must be stopped.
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
  std::optional<std::string> command;  // the main class or jar
  const FaultHandler faults{*this};
  std::optional<Signals> signals;

 private:
  uint64_t enter(JavaThread& thread, JavaMethod& method, std::span<const uint64_t> arguments) const;
};

// In traps.cpp: what the stubs call.
x64::Handlers trap_handlers();

}  // namespace mda::jit
