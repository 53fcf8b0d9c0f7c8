// Samples a running VM's CPU time into a snapshot, with no agent, flag, signal or pause.
#pragma once

#include <mda/profile/hotspot/native_symbols.h>
#include <mda/profile/hotspot/sampling/thread_sampler.h>
#include <mda/profile/hotspot/unwinder.h>
#include <mda/profile/hotspot/vm_walk.h>
#include <mda/profile/source.h>
#include <mda/profile/support/task_status.h>

#include <chrono>

namespace mda::hotspot {

class CpuSampler {
 public:
  using Clock = std::chrono::steady_clock;

  // Starts at once, if the options ask for it. Where that fails, it only sleeps, and reports a note with the cause.
  CpuSampler(AttachedVm& vm, uint32_t pid, const SourceOptions& options);

  void work_until(Clock::time_point end);  // sleeps, but for unwinding what has come
  void stop();
  void report(const Walked& walked, Snapshot& snapshot);  // after stop(), into a read that came after it

 private:
  void unwind_waiting();
  void add(const RawSample& sample);
  SampledMethod innermost_outside_java(const RawSample& sample);
  std::optional<Work> role_of(uint32_t thread, const UnwoundStack& stack);

  const uint32_t pid_;
  const uint64_t period_ns_;
  const LeafDetail detail_;
  std::optional<LiveCode> code_;
  NativeSymbols symbols_;
  std::optional<ThreadSampler> threads_;  // while it samples
  std::string refusal_;
  Clock::time_point start_, next_turn_;
  std::optional<TaskStatus> status_at_start_;

  // Until the loaders have names, a Java method stands in the tree with the address of its loader.
  SampleTree tree_;
  std::vector<uint32_t> tree_methods_;  // for each of LiveCode's methods
  std::unordered_map<uint32_t, std::optional<Work>> roles_;
  std::optional<CpuSamples> samples_;
  uint64_t lost_ = 0;
};

}  // namespace mda::hotspot
