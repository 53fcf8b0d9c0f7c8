// Replaces a stopped frame with continuations. Deoptimization, on-stack replacement and catching an exception are all
// this one step. Each function sets the registers for the jump, and returns the code to jump to.
#pragma once

#include <mda/jit/engine/tiers.h>

namespace mda::jit {

// Registers hold values only in the innermost frame.
uint64_t read_location(const Frame& frame, const x64::SavedRegisters& registers, const x64::Location& location);

// It needs the VM's lock.
class Transfers {
 public:
  Transfers(CodeTable& table, TierControl& tiers, const void* outermost_return)
      : table_(table), tiers_(tiers), outermost_return_(outermost_return) {}

  const void* deoptimize(const Frame& frame, x64::SavedRegisters& registers);
  // Null if the loop is to stay where it is.
  const void* on_loop_notification(const Frame& frame, x64::SavedRegisters& registers);
  // With no handler in this run of Java frames, leaves the exception pending for the C++ that started it.
  const void* unwind(Object* exception, x64::SavedRegisters& registers);
  // This alone needs no lock. Null, with nothing done, unless the thread knows what each frame on the way will do.
  const void* unwind_as_before(Frame frame, Object* exception, x64::SavedRegisters& registers);

  uint64_t materialized_bytes = 0;  // of objects that the optimizer removed, and that were needed after all

 private:
  struct Caught {
    Object* exception;
    uint32_t handler;
  };
  ir::Continuation describe(const InstalledCode& code, const x64::FrameRecord& record, ir::Continuation::Cause cause);
  const void* replace(const Frame& frame, std::span<const x64::FrameRecord> records, ir::Continuation::Cause cause,
                      std::optional<Caught> caught, x64::SavedRegisters& registers);
  void remember_catch(const Frame& frame, std::span<const x64::FrameRecord> records, const Klass& thrown);

  CodeTable& table_;
  TierControl& tiers_;
  const void* outermost_return_;
  std::vector<ir::Type> types_;
};

}  // namespace mda::jit
