// All of a VM's threads: starting them, and stopping them together.
#pragma once

#include <mda/jit/runtime/threads/java_thread.h>
#include <mda/jit/runtime/threads/vm_lock.h>

#include <deque>

namespace mda::jit {

// It outlives the VM, since a thread that is asleep when the program ends comes back here, and stays.
class Threads {
 public:
  explicit Threads(size_t stack_bytes);

  enum class Kind : uint8_t {
    user,  // the program ends when the last of these has
    daemon,
    helper,  // runs no Java
  };
  struct Start {
    Kind kind;
    std::function<void()> body;
    std::function<void(JavaThread&)> prepare{};  // called before start() returns, and before `body`
    size_t stack_bytes = 0;                      // if more than the usual
  };
  // Throws IoError if the system has no room for another.
  void start(Start request);
  // For a thread that native code has started. It is blocked between the two.
  void attach(Kind kind);
  void detach();
  // Until no other thread of Kind::user is left.
  void wait_for_users();

  // Calls `work` under the VM's lock, with every other thread stopped at a site or blocked.
  void stop_the_world(const std::function<void()>& work);
  // Stops every thread for good, at a site or blocked. `last` runs first, in the same pause.
  [[noreturn]] void halt(const std::function<void()>& last);
  bool has_halted() const { return has_halted_; }

  // Under the VM's lock.
  std::span<JavaThread* const> all() const { return alive_; }

  struct Census {
    size_t started = 0, peak = 0;
  } census;  // of those that run Java

  // Whether a second thread has ever run Java. It changes only at a safepoint; until then nothing needs locks or
  // fences.
  const std::atomic<bool>& is_parallel() const { return is_parallel_; }
  // Makes that so now.
  void expect_others();
  std::function<void()> on_parallel;               // called in that safepoint
  std::function<void(JavaThread&)> on_thread_end;  // called by that thread

  // A loop reads this page, which cannot be read while a safepoint is waiting for one.
  char* const poll_page;

  Counters counters;
  ThreadState& original_state = *counters.memory().make<ThreadState>();  // whose address generated code names
  const ptrdiff_t vm_copy = counters.add_copy();  // for counts that are added under the VM's lock

 private:
  friend class JavaThread;
  void note_blocked(JavaThread& thread);
  void note_running(JavaThread& thread);
  void stop_others();
  void arm_polls(bool armed);

  JavaThread& reserve(Kind kind, size_t stack_bytes);
  void enroll(JavaThread& thread, Kind kind);
  void enter(JavaThread& thread, uintptr_t stack_end, size_t slack);
  void leave(JavaThread& thread, Kind kind);

  const size_t stack_bytes_;
  std::atomic<bool>& is_parallel_ = *counters.memory().make<std::atomic<bool>>();
  std::deque<JavaThread> records_;
  std::vector<JavaThread*> alive_, spare_;
  size_t java_threads_ = 0;
  std::atomic<uint32_t> users_ = 0;
  bool is_stopped_ = false, are_polls_armed_ = false;  // by the holder of the VM's lock

  std::atomic<bool> wants_stop_ = false, has_halted_ = false;
  std::mutex mutex_;
  std::condition_variable one_stopped_, released_;
};

namespace detail {
inline Threads* the_threads = nullptr;
}
inline Threads& threads() { return *detail::the_threads; }

}  // namespace mda::jit
