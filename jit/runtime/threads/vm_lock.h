// The one lock over classes, links, profiles and code. Java never runs under it, so it cannot join a program's
// deadlock; and a thread that waits for it is blocked, so taking it is a safepoint. A leaf native must not.
#pragma once

#include <cstdint>

namespace mda::jit {

// Any thread may take it, and again while it holds it.
class VmLock {
 public:
  VmLock();
  ~VmLock();
  VmLock(const VmLock&) = delete;
  VmLock& operator=(const VmLock&) = delete;

  // Lets go of it altogether, if this thread holds it.
  class Released {
   public:
    Released();
    ~Released();
    Released(const Released&) = delete;
    Released& operator=(const Released&) = delete;

   private:
    uint32_t depth_;
  };
};

}  // namespace mda::jit
