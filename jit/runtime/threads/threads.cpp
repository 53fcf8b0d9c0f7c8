// Starting and ending threads, and safepoints.
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/runtime/threads/monitors.h>
#include <mda/jit/runtime/threads/spinning.h>
#include <mda/jit/runtime/threads/threads.h>
#include <mda/layout/error.h>
#include <mda/profile/support/files.h>

#include <asm/prctl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <memory>

namespace mda::jit {
namespace {

constexpr size_t stack_slack = size_t{4} << 20;  // below the limit, for the compiler and natives
constexpr size_t poll_page_bytes = 4096;
constexpr size_t largest_stack = size_t{1} << 30;
constexpr size_t most_threads = size_t{1} << 19;  // as many as a monitor's word can name

void start_os_thread(size_t stack_bytes, std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  auto owned = std::make_unique<std::function<void()>>(std::move(body));
  const auto enter = [](void* argument) -> void* {
    const std::unique_ptr<std::function<void()>> function{static_cast<std::function<void()>*>(argument)};
    return (*function)(), nullptr;
  };
  pthread_t handle{};
  const int error = pthread_create(&handle, &attributes, enter, owned.get());
  pthread_attr_destroy(&attributes);
  if (error != 0) throw_io_error("start", "a thread", error);
  std::ignore = owned.release();
}

}  // namespace

Threads::Threads(size_t stack_bytes)
    : poll_page(reserve_memory(poll_page_bytes, MAP_32BIT)), stack_bytes_(stack_bytes) {
  detail::the_threads = this;
}

JavaThread& Threads::reserve(Kind kind, size_t stack_bytes) {
  if (kind != Kind::helper && java_threads_ != 0) expect_others();
  if (spare_.empty()) {
    if (records_.size() == most_threads) throw IoError("cannot start a thread: there are too many");
    spare_.push_back(
        &records_.emplace_back(static_cast<uint32_t>(records_.size()), counters.add_copy(), original_state));
  }
  spare_.back()->make_room_for_monitors(stack_bytes);
  return *spare_.back();
}

void Threads::enroll(JavaThread& thread, Kind kind) {
  spare_.pop_back();
  alive_.push_back(&thread);
  thread.is_daemon = kind != Kind::user;
  users_ += kind == Kind::user ? 1 : 0;
  if (kind != Kind::helper) census = {census.started + 1, std::max(census.peak, ++java_threads_)};
}

void Threads::start(Start request) {
  const VmLock lock;
  const size_t stack_bytes = round_up(std::max(stack_bytes_, std::min(request.stack_bytes, largest_stack)), 4096);
  JavaThread& thread = reserve(request.kind, stack_bytes + stack_slack);
  start_os_thread(stack_bytes + stack_slack, [=, this, &thread, kind = request.kind, body = std::move(request.body)] {
    { const VmLock until_start_returns; }
    const void* bottom = __builtin_frame_address(0);
    enter(thread, reinterpret_cast<uintptr_t>(bottom) - stack_bytes - stack_slack, stack_slack);
    thread.stack_bottom = bottom;
    body();
    leave(thread, kind);
  });
  enroll(thread, request.kind);
  if (request.prepare) request.prepare(thread);
}

void Threads::attach(Kind kind) {
  pthread_attr_t attributes;
  void* end = nullptr;
  size_t bytes = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &end, &bytes);
  pthread_attr_destroy(&attributes);
  JavaThread* thread = nullptr;
  {
    const VmLock lock;
    enroll(*(thread = &reserve(kind, std::min(bytes, largest_stack))), kind);
  }
  enter(*thread, reinterpret_cast<uintptr_t>(end), std::min(stack_slack, bytes / 2));
  thread->stack_bottom = static_cast<char*>(end) + bytes;
  note_blocked(*thread);
}

void Threads::detach() {
  JavaThread& thread = JavaThread::current();
  note_running(thread);
  leave(thread, thread.is_daemon ? Kind::daemon : Kind::user);
}

void Threads::expect_others() {
  if (is_parallel_) return;
  stop_the_world([&] {
    if (is_parallel_) return;
    for (JavaThread* thread : alive_) reserve_monitors(*thread);
    is_parallel_ = true;
    if (on_parallel) on_parallel();
  });
}

void Threads::enter(JavaThread& thread, uintptr_t stack_end, size_t slack) {
  syscall(SYS_arch_prctl, ARCH_SET_GS, thread.copy);
  JavaThread::current_ = &thread;
  note_running(thread);
  pthread_getcpuclockid(pthread_self(), &thread.cpu_clock);
  thread.lowest_stack_limit_ = stack_end + slack / 2;
  thread.set_stack_limit(stack_end + slack);
}

void Threads::leave(JavaThread& thread, Kind kind) {
  const VmLock lock;
  if (on_thread_end) on_thread_end(thread);
  JavaThread::current_ = nullptr;
  thread.is_running_ = thread.park_permit = false;
  thread.stack_top = thread.stack_bottom = nullptr;
  thread.object = thread.settings = thread.scoped_value_cache = thread.thrown = nullptr;
  thread.interrupted = nullptr;
  thread.status = nullptr;
  thread.jni = {};
  thread.cpu_clock = {};
  thread.times_blocked = thread.times_waited = 0;
  thread.eden.retired_bytes = 0;
  std::erase(alive_, &thread);
  spare_.push_back(&thread);
  java_threads_ -= kind != Kind::helper ? 1 : 0;
  if (kind == Kind::user && --users_ == 1) users_.notify_all();
}

void Threads::wait_for_users() {
  blocking([&] {
    for (uint32_t left = users_; left > 1; left = users_) users_.wait(left);
  });
}

void Threads::note_blocked(JavaThread& thread) {
  thread.is_running_ = false;
  if (!wants_stop_) return;
  const std::lock_guard lock{mutex_};
  one_stopped_.notify_one();
}

void Threads::note_running(JavaThread& thread) {
  for (;;) {
    // First, so that no later request is wiped out with it.
    if (thread.state.must_stop) {
      thread.state.must_stop = false;
      thread.state.stack_limit = thread.stack_limit_;
    }
    thread.is_running_ = true;
    if (!wants_stop_) return;
    note_blocked(thread);
    if (spin_until([&] { return !wants_stop_; })) continue;
    std::unique_lock lock{mutex_};
    released_.wait(lock, [&] { return !wants_stop_; });
  }
}

void Threads::arm_polls(bool armed) {
  if (std::exchange(are_polls_armed_, armed) != armed)
    ensure(mprotect(poll_page, poll_page_bytes, armed ? PROT_NONE : PROT_READ) == 0, "the polls cannot be armed");
}

void Threads::stop_others() {
  constexpr int spins_before_arming = 200;  // most threads soon come to a call, which stops them for less
  wants_stop_ = true;
  JavaThread* self = JavaThread::current_or_null();
  for (JavaThread* thread : alive_) {
    if (thread == self || !thread->is_running_) continue;
    thread->state.must_stop = true;
    thread->state.stack_limit = UINTPTR_MAX;
  }
  for (const JavaThread* thread : alive_) {
    const auto has_stopped = [&] { return thread == self || !thread->is_running_; };
    if (spin_until(has_stopped, spins_before_arming)) continue;
    arm_polls(true);
    if (spin_until(has_stopped)) continue;
    std::unique_lock lock{mutex_};
    one_stopped_.wait(lock, has_stopped);
  }
}

void Threads::stop_the_world(const std::function<void()>& work) {
  const VmLock lock;
  if (is_stopped_ || has_halted_) return work();
  stop_others();
  is_stopped_ = true;
  struct Release {
    Threads& all;
    ~Release() {
      all.is_stopped_ = false;
      all.arm_polls(false);
      const std::lock_guard lock{all.mutex_};
      all.wants_stop_ = false;
      all.released_.notify_all();
    }
  } const release{*this};
  work();
}

void Threads::halt(const std::function<void()>& last) {
  const VmLock lock;
  if (!is_stopped_) stop_others();
  has_halted_ = true;
  last();
  const VmLock::Released for_good;
  for (;;) pause();
}

}  // namespace mda::jit
