// A thread of our own empties the rings, which hold only a few stacks, while the caller unwinds.
#include <fmt/core.h>
#include <mda/profile/hotspot/sampling/thread_sampler.h>
#include <mda/profile/support/task_status.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>

namespace mda::hotspot {
namespace {

constexpr size_t most_perf_events = 8192, spare_descriptors = 64, few_cpus = 8;
constexpr size_t smallest_ring = 256 << 10, largest_ring = 4 << 20, all_cpu_rings = 32 << 20;
constexpr size_t most_waiting_bytes = 256 << 20;
constexpr uint64_t longest_drain_interval_ns = 50'000'000;

size_t raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return static_cast<size_t>(::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur);
}

std::vector<uint32_t> cpus_open_to(const std::vector<uint32_t>& threads) {
  cpu_set_t all{}, one{};
  for (const uint32_t thread : threads)
    if (::sched_getaffinity(static_cast<pid_t>(thread), sizeof one, &one) == 0) CPU_OR(&all, &all, &one);
  std::vector<uint32_t> cpus;
  for (uint32_t cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    if (CPU_ISSET(cpu, &all)) cpus.push_back(cpu);
  return cpus;
}

[[noreturn]] void refuse_rings() {
  throw SamplingRefused("no memory may be locked for them; raise kernel.perf_event_mlock_kb or `ulimit -l`");
}

}  // namespace

ThreadSampler::ThreadSampler(uint32_t pid, uint64_t period_ns, std::optional<Rings> rings)
    : pid_(pid), period_ns_(period_ns) {
  const std::vector<uint32_t> threads = threads_of(proc_folder(pid)), cpus = cpus_open_to(threads);
  const size_t descriptors = raise_descriptor_limit();
  const size_t events = std::min(most_perf_events, descriptors - std::min(descriptors / 2, spare_descriptors));
  const bool can_share = cpus.size() <= few_cpus || (threads.size() + 1) * cpus.size() <= events;
  const size_t ring_size = (rings ? rings == Rings::per_cpu : can_share) ? map_cpu_rings(cpus) : smallest_ring;
  most_watches_ = std::max<size_t>(events / std::max<size_t>(cpu_rings_.size(), 1), 2) - 1;

  // Seldom, since on a full machine each turn takes a processor from the process; but before a ring is half full.
  const std::chrono::nanoseconds drain_interval{
      std::min(longest_drain_interval_ns, ring_size / RawSample::most_stack * period_ns / 3)};
  drainer_ = std::jthread{[this, drain_interval](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(drain_interval)) drain();
  }};
  follow_threads();
  if (watches_.empty() && !threads.empty()) refuse_rings();
}

// A user may lock little more than 512 KiB for each CPU, and another profiler may have taken some of that.
size_t ThreadSampler::map_cpu_rings(const std::vector<uint32_t>& cpus) {
  for (size_t size = largest_ring; size >= smallest_ring; size /= 2) {
    if (size * cpus.size() > all_cpu_rings && size > 2 * smallest_ring) continue;
    cpu_rings_.clear();
    for (const uint32_t cpu : cpus) {
      PerfEvent holder = PerfEvent::to_hold_ring(cpu);
      std::unique_ptr<PerfRing> ring = PerfRing::map(holder, size);
      if (!ring) break;
      cpu_rings_.push_back({cpu, std::move(holder), std::move(ring)});
    }
    if (cpu_rings_.size() == cpus.size()) return size;
  }
  refuse_rings();
}

// Busiest first. After the first round, a thread that stays idle is left alone.
std::vector<uint32_t> ThreadSampler::threads_to_watch() {
  std::vector<std::tuple<bool, uint64_t, uint32_t>> ranked;
  std::unordered_map<uint32_t, uint64_t> ticks;
  const std::vector<uint32_t> threads = threads_of(proc_folder(pid_));
  for (const uint32_t thread : threads) {
    if (covered_by_.contains(thread)) continue;
    const std::optional<TaskStatus> status = task_status(fmt::format("/proc/{}/task/{}", pid_, thread));
    if (!status) continue;
    const uint64_t now = ticks[thread] = status->user_ticks, used = now - std::min(now, cpu_ticks_[thread]);
    // A thread that inherited events shows it with a sample, long before it has used two ticks.
    const bool is_busy = cpu_rings_.empty() ? used > 0 || status->state == 'R' : used > 1;
    if (round_ == 0 || is_busy)
      ranked.emplace_back(status->state != 'R', ~used, thread);
    else
      ticks[thread] = now - used;
  }
  cpu_ticks_ = std::move(ticks);
  std::erase_if(covered_by_, [&](const auto& entry) {
    return !watches_.contains(entry.first) && !std::ranges::binary_search(threads, entry.first);
  });
  std::ranges::sort(ranked);
  std::vector<uint32_t> chosen;
  chosen.reserve(ranked.size());
  for (const auto& each : ranked) chosen.push_back(std::get<uint32_t>(each));
  return chosen;
}

void ThreadSampler::follow_threads() {
  for (const uint32_t thread : threads_to_watch())
    if (!watch(thread) && !(drop_idle_watch() && watch(thread))) break;
  ++round_;
}

bool ThreadSampler::watch(uint32_t thread) {
  if (watches_.size() >= most_watches_) return false;
  Watch watch{.last_busy = round_};
  for (size_t i = 0; i < std::max<size_t>(cpu_rings_.size(), 1); ++i) {
    const CpuRing* shared = cpu_rings_.empty() ? nullptr : &cpu_rings_[i];
    std::optional<PerfEvent> event =
        PerfEvent::on_thread(thread, shared ? std::optional{shared->cpu} : std::nullopt, period_ns_);
    if (!event) return true;
    if (shared)
      event->write_to_ring_of(shared->holder);
    else if (watch.ring = PerfRing::map(*event, smallest_ring); !watch.ring)
      return false;
    event_threads_[event->id()] = thread;
    watch.events.push_back(std::move(*event));
  }
  covered_by_[thread] = thread;
  const std::scoped_lock lock{mutex_};
  watches_.emplace(thread, std::move(watch));
  return true;
}

// Of equally idle threads the youngest goes, since the old ones are those that start others.
bool ThreadSampler::drop_idle_watch() {
  const auto idlest = std::ranges::min_element(watches_, {}, [](const auto& entry) {
    return std::pair{entry.second.last_busy, ~entry.first};
  });
  if (idlest == watches_.end() || idlest->second.last_busy == round_) return false;
  std::erase_if(covered_by_, [&](const auto& entry) { return entry.second == idlest->first; });
  const std::scoped_lock lock{mutex_};
  watches_.erase(idlest);
  return true;
}

void ThreadSampler::drain() {
  const std::scoped_lock lock{mutex_};
  size_t kept = waiting_.size();
  for (const CpuRing& each : cpu_rings_) lost_ += each.ring->drain(waiting_);
  if (cpu_rings_.empty())
    for (const auto& entry : watches_) lost_ += entry.second.ring->drain(waiting_);
  while (kept < waiting_.size() && waiting_bytes_ < most_waiting_bytes) waiting_bytes_ += waiting_[kept++].stack.size();
  lost_ += waiting_.size() - kept;
  waiting_.resize(kept);
}

std::vector<RawSample> ThreadSampler::take() {
  drain();
  std::vector<RawSample> samples;
  {
    const std::scoped_lock lock{mutex_};
    samples.swap(waiting_);
    waiting_bytes_ = 0;
  }
  // Child processes inherit events too.
  std::erase_if(samples, [&](const RawSample& sample) {
    if (sample.process != pid_) return true;
    const uint32_t watched = event_threads_[sample.event];
    const auto watch = watches_.find(watched);
    if (watch == watches_.end()) return false;  // dropped since
    if (covered_by_.try_emplace(sample.thread, watched).first->second != watched) return true;
    watch->second.last_busy = round_;
    return false;
  });
  return samples;
}

}  // namespace mda::hotspot
