// Work for the compiler's own thread, which starts with the first of it.
#pragma once

#include <mda/jit/profiling/method_profile.h>
#include <mda/jit/runtime/runtime.h>

#include <chrono>
#include <vector>

namespace mda::jit {

// It needs the VM's lock, and each job runs under it. The next is that of the method whose first code is busiest now,
// for its size. A callee thus drops back as soon as its callers have inlined it.
class CompileQueue {
 public:
  explicit CompileQueue(Runtime& runtime) : runtime_(runtime) {}

  // Returns false if no thread can be had.
  bool add(std::function<void()> job, const MethodProfile& profile);
  size_t size() const { return jobs_.size(); }

 private:
  using Clock = std::chrono::steady_clock;
  struct Job {
    std::function<void()> run;
    const MethodProfile* profile;
    int64_t counts;
    Clock::time_point counted;
    double counts_per_second = 0;
    double urgency = 0;

    void measure(Clock::time_point now);
  };

  [[noreturn]] void work();
  void measure_all();

  Runtime& runtime_;
  JavaThread* thread_ = nullptr;
  std::vector<Job> jobs_;
  Clock::time_point next_measure_;
};

}  // namespace mda::jit
