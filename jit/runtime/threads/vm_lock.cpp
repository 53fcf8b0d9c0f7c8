// A recursive lock whose waiters let a collection go ahead.
#include <mda/jit/runtime/threads/machine_limits.h>
#include <mda/jit/runtime/threads/spinning.h>
#include <mda/jit/runtime/threads/threads.h>

namespace mda::jit {
namespace {

std::mutex vm_mutex;
alignas(64) std::atomic<uint32_t> vm_lock_waiters = 0;
[[gnu::tls_model("initial-exec")]] thread_local uint32_t vm_lock_depth = 0;

void take_vm_mutex() {
  JavaThread* thread = JavaThread::current_or_null();
  if (thread == nullptr) return vm_mutex.lock();
  if (vm_mutex.try_lock()) return;
  thread->run_blocked([] {
    static const bool holder_may_be_running = usable_processors() > 1;
    const bool is_first = vm_lock_waiters++ == 0;
    if (!is_first || !holder_may_be_running || !spin_until([] { return vm_mutex.try_lock(); })) vm_mutex.lock();
    --vm_lock_waiters;
    // This thread will never come back from being blocked.
    if (threads().has_halted()) vm_mutex.unlock();
  });
}

}  // namespace

VmLock::VmLock() {
  if (vm_lock_depth == 0) take_vm_mutex();
  ++vm_lock_depth;
}

VmLock::~VmLock() {
  if (--vm_lock_depth == 0) vm_mutex.unlock();
}

void VmLock::let_waiters_in() {
  const uint32_t waiters = vm_lock_waiters.load(std::memory_order_relaxed);
  if (waiters == 0) return;
  const Released meanwhile;
  spin_until([&] { return vm_lock_waiters.load(std::memory_order_relaxed) != waiters; });
}

VmLock::Released::Released() : depth_(std::exchange(vm_lock_depth, 0)) {
  if (depth_ != 0) vm_mutex.unlock();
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
