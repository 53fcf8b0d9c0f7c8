// The compiler's thread.
#include <mda/jit/engine/compile_queue.h>
#include <mda/layout/error.h>

#include <pthread.h>

#include <algorithm>
#include <cmath>

namespace mda::jit {

namespace {

using namespace std::chrono_literals;

constexpr std::chrono::duration<double> memory_of_rates = 100ms;
constexpr double fixed_cost = 100;  // of a compilation, in bytes of bytecode
// Measuring takes at most this share of the thread's time.
constexpr int measuring_divisor = 30;
constexpr auto least_time_between_measures = 2ms;

}  // namespace

void CompileQueue::Job::measure(Clock::time_point now) {
  const std::chrono::duration<double> time = now - std::exchange(counted, now);
  const int64_t before = std::exchange(counts, profile->all_counts());
  const double weight = 1 - std::exp(-time / memory_of_rates);
  if (weight > 0)
    counts_per_second += weight * (static_cast<double>(counts - before) / time.count() - counts_per_second);
  urgency = counts_per_second / (fixed_cost + static_cast<double>(profile->method.code.bytes.size()));
}

// Only this thread takes jobs out, so an index stays good while others have the lock.
void CompileQueue::measure_all() {
  const Clock::time_point start = Clock::now();
  if (start < next_measure_ || jobs_.size() < 2) return;
  for (size_t i = 0, count = jobs_.size(); i < count; ++i) {
    jobs_[i].measure(start);
    VmLock::let_waiters_in();
  }
  next_measure_ =
      start + std::max<Clock::duration>(least_time_between_measures, (Clock::now() - start) * measuring_divisor);
}

bool CompileQueue::add(std::function<void()> job, const MethodProfile& profile) {
  try {
    if (thread_ == nullptr)
      runtime_.start_thread(
          {Threads::Kind::helper, [this] { work(); }, [&](JavaThread& thread) { thread_ = &thread; }});
  } catch (const IoError&) {
    return false;
  }
  jobs_.emplace_back(Job{std::move(job), &profile, 0, profile.first_run}).measure(Clock::now());
  thread_->unpark();
  return true;
}

void CompileQueue::work() {
  pthread_setname_np(pthread_self(), "Compiler");
  for (const VmLock lock;;) {
    if (jobs_.empty()) {
      const JavaThread::WithoutNativeRoots none;
      JavaThread::current().park(ThreadStatus::parked);
      continue;
    }
    VmLock::give_way();
    measure_all();
    std::swap(*std::ranges::max_element(jobs_, {}, &Job::urgency), jobs_.back());
    const std::function<void()> job = std::move(jobs_.back().run);
    jobs_.pop_back();
    job();
  }
}

}  // namespace mda::jit
