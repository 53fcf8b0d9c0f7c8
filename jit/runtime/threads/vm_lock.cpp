// A recursive lock whose waiters let a collection go ahead, and spin before they sleep.
#include <mda/jit/runtime/threads/machine_limits.h>
#include <mda/jit/runtime/threads/spinning.h>
#include <mda/jit/runtime/threads/threads.h>

namespace mda::jit {
namespace {

alignas(64) std::mutex vm_mutex;
std::atomic<uint32_t> vm_lock_uses = 0;
alignas(64) std::atomic<uint32_t> vm_lock_waiters = 0;
[[gnu::tls_model("initial-exec")]] thread_local uint32_t vm_lock_depth = 0;
[[gnu::tls_model("initial-exec")]] thread_local uint32_t lulls_to_wait_for = 0;

bool has_other_processors() {
  static const bool has = usable_processors() > 1;
  return has;
}

// A thread that loads classes takes the lock again and again, and would lose time at each turn that it gave another.
bool take_in_a_lull() {
  constexpr int spins_of_a_lull = 200;
  for (; lulls_to_wait_for != 0; --lulls_to_wait_for) {
    const uint32_t uses = vm_lock_uses.load(std::memory_order_relaxed);
    spin_until([] { return false; }, spins_of_a_lull);
    if (vm_lock_uses.load(std::memory_order_relaxed) == uses && vm_mutex.try_lock()) return true;
  }
  return false;
}

void wait_for_vm_mutex() {
  if (take_in_a_lull()) return;
  const bool may_spin = vm_lock_waiters++ == 0 && has_other_processors();
  if (!may_spin || !spin_until([] { return vm_mutex.try_lock(); })) vm_mutex.lock();
  --vm_lock_waiters;
}

void take_vm_mutex() {
  JavaThread* thread = JavaThread::current_or_null();
  if (thread == nullptr) return vm_mutex.lock();
  if (lulls_to_wait_for == 0 && vm_mutex.try_lock()) return;
  thread->run_blocked([] {
    wait_for_vm_mutex();
    // This thread will never come back from being blocked.
    if (threads().has_halted()) vm_mutex.unlock();
  });
}

void release_vm_mutex() {
  vm_lock_uses.store(vm_lock_uses.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  vm_mutex.unlock();
}

}  // namespace

VmLock::VmLock() {
  if (vm_lock_depth == 0) take_vm_mutex();
  ++vm_lock_depth;
}

VmLock::~VmLock() {
  if (--vm_lock_depth == 0) release_vm_mutex();
}

bool VmLock::is_held() { return vm_lock_depth != 0; }

void VmLock::give_way() {
  constexpr uint32_t half_a_millisecond = 128;
  if (has_other_processors()) lulls_to_wait_for = half_a_millisecond;
}

void VmLock::let_waiters_in() {
  const uint32_t waiters = vm_lock_waiters.load(std::memory_order_relaxed);
  if (waiters == 0) return;
  const Released meanwhile;
  spin_until([&] { return vm_lock_waiters.load(std::memory_order_relaxed) != waiters; });
}

VmLock::Released::Released() : depth_(std::exchange(vm_lock_depth, 0)) {
  if (depth_ != 0) release_vm_mutex();
}

VmLock::Released::~Released() {
  if (depth_ != 0) take_vm_mutex();
  vm_lock_depth = depth_;
}

#ifdef __SANITIZE_THREAD__
extern "C" void __tsan_acquire(void* address);
void acquire_what_was_linked() { __tsan_acquire(&vm_mutex); }
#endif

}  // namespace mda::jit
