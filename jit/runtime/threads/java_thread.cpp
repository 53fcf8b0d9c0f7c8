// Blocking, and coming back from it.
#include <mda/jit/runtime/threads/monitors.h>
#include <mda/jit/runtime/threads/threads.h>

#include <cerrno>

#include <sys/mman.h>

namespace mda::jit {

JavaThread::JavaThread(uint32_t number, ptrdiff_t counters_copy, ThreadState& original)
    : index(number), copy(counters_copy), state(Counters::in_copy(original, copy)) {
  state.lock_owner = LockWords::owner_part(index);
}

// Several fit for each frame of the deepest stack.
void JavaThread::make_room_for_monitors(size_t stack_bytes) {
  if (const size_t bytes = 4 * stack_bytes; bytes > monitor_bytes_) {
    auto* larger = reinterpret_cast<uintptr_t*>(reserve_memory(bytes));
    if (monitor_base != nullptr) munmap(monitor_base, monitor_bytes_);
    monitor_base = larger;
    monitor_bytes_ = bytes;
  }
  state.monitor_top = monitor_base;
}

// The callers' frames stand still while `wait` runs, and with this one's they hold every reference of theirs.
[[gnu::noinline]] void JavaThread::run_blocked(const std::function<void()>& wait) {
  __builtin_unwind_init();
  block_here(wait);
  asm volatile("");  // a tail call would pop the registers first
}

[[gnu::noinline]] void JavaThread::block_here(const std::function<void()>& wait) {
  stack_top = __builtin_frame_address(0);
  threads().note_blocked(*this);
  struct Resume {
    JavaThread& thread;
    ~Resume() { thread.resume(); }
  } const resume{*this};
  wait();
}

JavaThread::Unblocked::Unblocked() : thread_(current()), stack_top_(thread_.stack_top) { thread_.resume(); }

JavaThread::Unblocked::~Unblocked() {
  thread_.stack_top = stack_top_;
  threads().note_blocked(thread_);
}

void JavaThread::resume() {
  const int error = errno;
  threads().note_running(*this);
  errno = error;
}

void JavaThread::poll() {
  if (state.must_stop) run_blocked([] {});
}

void JavaThread::set_stack_limit(uintptr_t limit) {
  state.stack_limit = stack_limit_ = limit;
  if (state.must_stop) state.stack_limit = UINTPTR_MAX;
}

void JavaThread::show(ThreadStatus shown) {
  if (shown_status.exchange(shown, std::memory_order_relaxed) != shown && shown > ThreadStatus::runnable)
    ++(shown == ThreadStatus::blocked ? times_blocked : times_waited);
  if (status != nullptr) std::atomic_ref{*status}.store(static_cast<int32_t>(shown), std::memory_order_release);
}

void JavaThread::park(ThreadStatus while_parked, Deadline deadline) {
  sleep_until(
      while_parked, [&] { return park_permit || is_interrupted(); }, deadline);
  park_permit = false;
}

void JavaThread::unpark() {
  park_permit = true;
  wake();
}

bool JavaThread::sleep_until(std::optional<ThreadStatus> while_asleep, const std::function<bool()>& done,
                             Deadline deadline) {
  const VmLock::Released unlocked;
  if (while_asleep) show(*while_asleep);
  const bool in_time = blocking([&] {
    std::unique_lock lock{sleep_mutex_};
    return deadline ? wakeup_.wait_until(lock, *deadline, done) : (wakeup_.wait(lock, done), true);
  });
  show(ThreadStatus::runnable);
  return in_time;
}

void JavaThread::wake() {
  std::unique_lock{sleep_mutex_}.unlock();  // so that it cannot be between its test and its sleep
  wakeup_.notify_one();
}

}  // namespace mda::jit
