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

  static bool is_held();  // by this thread

  // These are for work that no one is waiting for. For a short while after the first, this thread takes the lock only
  // when others leave it alone for a moment. The second hands it over meanwhile, so what it guards may change.
  static void give_way();
  static void let_waiters_in();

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

// Compiled code leads a thread to what was linked under the lock, by loads that ThreadSanitizer does not see.
#ifdef __SANITIZE_THREAD__
void acquire_what_was_linked();
#else
inline void acquire_what_was_linked() {}
#endif

}  // namespace mda::jit
