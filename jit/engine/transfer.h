// Replaces a stopped frame with continuations. Deoptimization, on-stack replacement and catching an exception are all
// this one step. Each function sets the registers for the jump, and returns the code to jump to.
#pragma once

#include <mda/jit/engine/tiers.h>

namespace mda::jit {

// Registers hold values only in the innermost frame.
uint64_t read_location(const Frame& frame, const x64::SavedRegisters& registers, const x64::Location& location);

class Transfers {
 public:
  Transfers(CodeTable& table, TierControl& tiers, const void* outermost_return)
      : table_(table), tiers_(tiers), outermost_return_(outermost_return) {}

  const void* deoptimize(const Frame& frame, x64::SavedRegisters& registers);
  const void* enter_hot_loop(const Frame& frame, x64::SavedRegisters& registers);
  // With no handler in this run of Java frames, leaves the exception pending for the C++ that started it.
  const void* unwind(Object* exception, x64::SavedRegisters& registers);

  // The code that the transfer in progress has chosen so far.
  std::span<const CompiledCode* const> chosen() const { return chosen_; }

  uint64_t materialized_bytes = 0;  // of objects that the optimizer removed, and that were needed after all

 private:
  struct Caught {
    Object* exception;
    uint32_t handler;
  };
  static void leave(const Frame& frame, const x64::SavedRegisters& registers);
  const void* replace(const Frame& frame, std::span<const x64::FrameRecord> records, ir::Continuation::Cause cause,
                      std::optional<Caught> caught, x64::SavedRegisters& registers);

  CodeTable& table_;
  TierControl& tiers_;
  const void* outermost_return_;
  // The collector does not see it, and need not: the continuations read it before anything can allocate.
  std::vector<uint64_t> buffers_;
  std::vector<ir::Type> types_;
  std::vector<const CompiledCode*> chosen_;
};

}  // namespace mda::jit
