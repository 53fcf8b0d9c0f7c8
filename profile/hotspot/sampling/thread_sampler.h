// Takes raw samples of all of a process's threads, or where descriptors or memory are short, of those that are busy.
#pragma once

#include <mda/profile/hotspot/sampling/perf_event.h>

#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>

namespace mda::hotspot {

// With a ring for each CPU, a new thread is sampled from its first instruction, but each thread takes an event on each
// CPU. A large host cannot afford that, so there each thread has a ring, from when follow_threads() finds it.
enum class Rings : uint8_t { per_cpu, per_thread };

class ThreadSampler {
 public:
  // Starts at once, and raises this process's soft limit on descriptors to the hard one. Throws SamplingRefused.
  ThreadSampler(uint32_t pid, uint64_t period_ns, std::optional<Rings> rings = {});

  // Turns to the threads that have begun to run, if need be at the expense of idle ones. Call it now and then.
  void follow_threads();
  std::vector<RawSample> take();  // all since the last call
  uint64_t lost() const { return lost_; }

 private:
  struct Watch {
    std::vector<PerfEvent> events = {};
    std::unique_ptr<PerfRing> ring = {};
    uint64_t last_busy = 0;  // a round of follow_threads()
  };
  struct CpuRing {
    uint32_t cpu;
    PerfEvent holder;
    std::unique_ptr<PerfRing> ring;
  };

  size_t map_cpu_rings(const std::vector<uint32_t>& cpus);  // returns the size of each
  std::vector<uint32_t> threads_to_watch();
  bool watch(uint32_t thread);  // false if there is no room
  bool drop_idle_watch();
  void drain();

  const uint32_t pid_;
  const uint64_t period_ns_;
  size_t most_watches_ = 0;
  uint64_t round_ = 0;
  std::unordered_map<uint64_t, uint32_t> event_threads_;  // by event id
  // For each thread, the watched one whose events speak for it. It may also have inherited those of others.
  std::unordered_map<uint32_t, uint32_t> covered_by_;
  std::unordered_map<uint32_t, uint64_t> cpu_ticks_;  // of the other threads, in the last round

  std::mutex mutex_;  // for what follows, which the drainer uses
  std::vector<CpuRing> cpu_rings_;
  std::map<uint32_t, Watch> watches_;
  std::vector<RawSample> waiting_;
  size_t waiting_bytes_ = 0;
  std::atomic<uint64_t> lost_ = 0;
  std::jthread drainer_;
};

}  // namespace mda::hotspot
