// Starting and ending threads, and safepoints.
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/runtime/threads/monitors.h>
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

// Most pauses end sooner than a sleeping thread could be woken.
template <class Done>
bool spin_until(Done done, int spins = 2000) {
  for (int i = 0; i < spins; ++i, __builtin_ia32_pause())
    if (done()) return true;
  return false;
}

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

void Threads::start(Start request) {
  const VmLock lock;
  request.stack_bytes = round_up(std::max(stack_bytes_, std::min(request.stack_bytes, largest_stack)), 4096);
  if (spare_.empty()) {
    if (records_.size() == most_threads) throw IoError("cannot start a thread: there are too many");
    spare_.push_back(
        &records_.emplace_back(static_cast<uint32_t>(records_.size()), counters.add_copy(), original_state));
  }
  JavaThread& thread = *spare_.back();
  const Kind kind = request.kind;
  const auto prepare = std::move(request.prepare);
  if (kind != Kind::helper && java_threads_ != 0) expect_others();
  const size_t stack_bytes = request.stack_bytes + stack_slack;
  thread.make_room_for_monitors(stack_bytes);
  start_os_thread(stack_bytes, [this, &thread, request = std::move(request)]() mutable { run(thread, request); });

  spare_.pop_back();
  alive_.push_back(&thread);

  thread.is_daemon = kind != Kind::user;
  java_threads_ += kind != Kind::helper ? 1 : 0;
  users_ += kind == Kind::user ? 1 : 0;
  if (prepare) prepare(thread);
}

void Threads::expect_others() {
  if (is_parallel_) return;
  stop_the_world([&] {
    if (is_parallel_) return;
    for (JavaThread* thread : alive_) adopt_monitors(*thread);
    is_parallel_ = true;
    if (on_parallel) on_parallel();
  });
}

void Threads::run(JavaThread& thread, Start& request) {
  { const VmLock until_start_returns; }
  syscall(SYS_arch_prctl, ARCH_SET_GS, thread.copy);
  JavaThread::current_ = &thread;
  note_running(thread);
  const auto bottom = reinterpret_cast<uintptr_t>(thread.stack_bottom = __builtin_frame_address(0));
  thread.lowest_stack_limit_ = bottom - request.stack_bytes - stack_slack / 2;
  thread.set_stack_limit(bottom - request.stack_bytes);
  request.body();

  const VmLock lock;
  if (on_thread_end) on_thread_end(thread);
  JavaThread::current_ = nullptr;
  thread.is_running_ = thread.park_permit = false;
  thread.stack_top = thread.stack_bottom = nullptr;
  thread.object = thread.thrown = nullptr;
  thread.interrupted = nullptr;
  thread.status = nullptr;
  std::erase(alive_, &thread);
  spare_.push_back(&thread);
  java_threads_ -= request.kind != Kind::helper ? 1 : 0;
  if (request.kind == Kind::user && --users_ == 1) users_.notify_all();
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
