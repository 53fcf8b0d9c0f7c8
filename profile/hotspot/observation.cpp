// Compares two reads of one process.
#include <mda/profile/hotspot/cpu_sampler.h>
#include <mda/profile/hotspot/observation.h>
#include <mda/profile/hotspot/stack_glances.h>
#include <mda/profile/hotspot/super_caches.h>
#include <mda/profile/snapshot/two_reads.h>

#include <algorithm>
#include <chrono>
#include <random>

namespace mda::hotspot {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int polls_in_a_sample = 200;

void compare_profiles(const VmRead& first, VmRead& second) {
  std::unordered_map<Address, const Method*> earlier;
  for (size_t i = 0; i < first.walked.mdos.size(); ++i)
    earlier.emplace(first.walked.mdos[i], &first.snapshot.methods[i]);
  for (size_t i = 0; i < second.walked.mdos.size(); ++i) {
    Method& method = second.snapshot.methods[i];
    const auto found = earlier.find(second.walked.mdos[i]);
    const Method* before = found == earlier.end() ? nullptr : found->second;
    // After unloading, another method's profile may be at the same address.
    if (before && (before->bytecode != method.bytecode || before->mdo.size() != method.mdo.size())) before = nullptr;
    method.recent = counts_between(second.snapshot, before, method);
  }
}

}  // namespace

Snapshot observe_vm(AttachedVm& vm, uint32_t pid, const SourceOptions& options) {
  const Clock::time_point start = Clock::now();
  const VmRead first = read_vm_once(vm, options);
  std::optional<StackGlances> glances;
  if (first.snapshot.code && first.snapshot.code->lists_calls) glances.emplace(vm, first.code_bounds);
  SuperCacheWatch super_caches{vm, first.walked.classes};
  CpuSampler cpu{vm, pid, options};

  // Each poll comes at a random moment of its turn, so as not to fall in step with the program.
  std::minstd_rand random{std::random_device{}()};
  const Clock::time_point polls_start = Clock::now();
  const std::chrono::duration<double> turn{options.sample_seconds / polls_in_a_sample};
  for (int poll = 0; poll < polls_in_a_sample; ++poll) {
    cpu.work_until(polls_start +
                   std::chrono::round<Clock::duration>(turn * (poll + std::uniform_real_distribution{}(random))));
    if (glances) glances->glance();
    super_caches.poll();
    if (options.progress != nullptr)
      options.progress->update("Sampling", static_cast<uint64_t>(poll), polls_in_a_sample);
    if (poll > 0 && Clock::now() > polls_start + turn * polls_in_a_sample) break;
  }

  cpu.stop();

  const auto interval_ms =
      static_cast<uint64_t>(std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start).count());
  VmRead second = read_vm_once(vm, options);
  compare_profiles(first, second);
  Activity activity = activity_between(first.snapshot, second.snapshot);
  activity.interval_ms = interval_ms;
  if (glances) glances->report(second.snapshot, second.return_sites, activity);
  activity.super_caches = super_caches.report();
  second.snapshot.activity = std::move(activity);
  cpu.report(second.walked, second.snapshot);
  return std::move(second.snapshot);
}

}  // namespace mda::hotspot
