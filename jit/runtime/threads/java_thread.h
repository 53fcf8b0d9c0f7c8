// An OS thread that may touch the heap: one that runs Java, or the compiler's.
#pragma once

#include <mda/jit/runtime/threads/counters.h>
#include <mda/jit/runtime/threads/thread_state.h>

#include <chrono>
#include <condition_variable>
#include <ctime>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace mda::jit {

struct JavaMethod;

// A call from C++ into Java that has not returned.
struct JavaRun {
  const JavaRun* outer;
  void* last_java_sp;         // of the run outside it
  const void* native_frames;  // where the C++ frames between the two begin
};

// As JVMTI numbers them, and Thread.threadStatus holds them.
enum class ThreadStatus : int32_t {
  terminated = 0x2,
  runnable = 0x5,
  sleeping = 0xe1,
  waiting = 0x191,
  timed_waiting = 0x1a1,
  parked = 0x291,
  timed_parked = 0x2a1,
  blocked = 0x401,
};

// These are never freed, but pass to a later thread, so a stale pointer can at worst wake the wrong one early.
class JavaThread {
 public:
  using Deadline = std::optional<std::chrono::steady_clock::time_point>;

  JavaThread(uint32_t number, ptrdiff_t counters_copy, ThreadState& original);

  static JavaThread& current() { return *current_; }
  static JavaThread* current_or_null() { return current_; }

  // Also in its java.lang.Thread.
  void show(ThreadStatus shown);
  void count(uint64_t& cell, uint64_t amount = 1) const { Counters::add(cell, copy, amount); }

  // Runs `wait`, which must not touch the heap but for what the caller's frames point at. Meanwhile the others may
  // collect without waiting for this thread.
  void run_blocked(const std::function<void()>& wait);
  // Within run_blocked(), or on a thread that was attached: lets it touch the heap for as long as this lives.
  class Unblocked {
   public:
    Unblocked();
    ~Unblocked();

   private:
    JavaThread& thread_;
    const void* stack_top_;
  };
  // Waits for the end of a safepoint, if one has been asked for.
  void poll();

  // Blocks until `done` holds, which it asks again after each wake(). Returns false if the time ran out.
  bool sleep_until(std::optional<ThreadStatus> status, const std::function<bool()>& done, Deadline deadline = {});
  void wake();
  // Until unpark() or an interrupt, which may have come first.
  void park(ThreadStatus status, Deadline deadline = {});
  void unpark();
  bool is_interrupted() const { return interrupted != nullptr && std::atomic_ref{*interrupted}.load(); }

  uintptr_t stack_limit() const { return stack_limit_; }
  void set_stack_limit(uintptr_t limit);
  // It still leaves room for the compiler and natives.
  uintptr_t lowest_stack_limit() const { return lowest_stack_limit_; }

  // While one lives, the C++ frames above the innermost Java frame hold no reference, and the collector skips them and
  // the stale words among them. `registers` are those of that frame, if it has any values there.
  class WithoutNativeRoots {
   public:
    explicit WithoutNativeRoots(const uint64_t* registers = nullptr) : thread_(current()) {
      thread_.has_native_roots = false;
      thread_.java_registers = registers;
    }
    ~WithoutNativeRoots() { thread_.has_native_roots = true; }

   private:
    JavaThread& thread_;
  };

  // What the current thread's time goes to, if not the program.
  enum class Task : uint8_t { none, compiling, collecting };
  class Busy {
   public:
    explicit Busy(Task task) : before_(current().task.exchange(task, std::memory_order_relaxed)) {}
    ~Busy() { current().task.store(before_, std::memory_order_relaxed); }

   private:
    Task before_;
  };

  const uint32_t index;
  const ptrdiff_t copy;  // of the Counters
  ThreadState& state;
  uintptr_t* monitor_base = nullptr;

  // Other threads read these only at a safepoint.
  const JavaRun* runs = nullptr;       // the innermost
  const void* stack_top = nullptr;     // while it is blocked
  const void* stack_bottom = nullptr;  // no frame beyond it holds a reference
  bool has_native_roots = true;
  const uint64_t* java_registers = nullptr;
  Object*& object = state.thread_object;  // its java.lang.Thread, which is pinned; null until something asks for it
  Object* settings = nullptr;             // which holds `status`
  Object* scoped_value_cache = nullptr;
  Object* thrown = nullptr;     // by the JavaException in flight
  bool* interrupted = nullptr;  // fields of `object`
  int32_t* status = nullptr;
  bool is_daemon = false;
  clockid_t cpu_clock{};
  std::atomic<int64_t> times_blocked = 0, times_waited = 0;

  struct Jni {
    std::vector<Object*> locals;  // each pins its object, and so is its own handle
    std::vector<size_t> frames;   // where those of each call and each PushLocalFrame begin
    Object* exception = nullptr;
    const JavaMethod* method = nullptr;  // the innermost native that is running
  } jni;

  // The part of eden that it has taken since the last collection, and what is left of it.
  struct Eden {
    std::vector<std::span<char>> buffers;
    size_t unused_bytes = 0;  // in them
    std::span<char> set_aside;
    bool is_zero = false;
    size_t set_aside_bytes = 0;  // the last time
    uint64_t retired_bytes = 0;  // all that it has allocated outside these buffers
  } eden;
  bool may_overdraw = false;  // see Heap::Overdraft
  std::atomic<ThreadStatus> shown_status = ThreadStatus::runnable;
  std::atomic<Task> task = Task::none;
  std::atomic<bool> park_permit = false;
  std::atomic<bool> is_signalled = false;  // by a monitor

 private:
  friend class Threads;
  void block_here(const std::function<void()>& wait);
  void resume();
  void make_room_for_monitors(size_t stack_bytes);

  static inline thread_local JavaThread* current_ [[gnu::tls_model("initial-exec")]] = nullptr;

  std::atomic<bool> is_running_ = false;
  size_t monitor_bytes_ = 0;
  uintptr_t stack_limit_ = 0, lowest_stack_limit_ = 0;
  std::mutex sleep_mutex_;
  std::condition_variable wakeup_;
};

// For a call that may take long, such as a read. Keeps errno.
template <class Call>
auto blocking(Call call) {
  if constexpr (std::is_void_v<decltype(call())>) {
    JavaThread::current().run_blocked(std::ref(call));
  } else {
    std::optional<decltype(call())> result;
    blocking([&] { result.emplace(call()); });
    return std::move(*result);
  }
}

}  // namespace mda::jit
