// Compares two reads of one process.
#include <mda/profile/hotspot/cpu_sampler.h>
#include <mda/profile/hotspot/observation.h>
#include <mda/profile/hotspot/stack_glances.h>
#include <mda/profile/hotspot/super_caches.h>

#include <algorithm>
#include <chrono>
#include <random>

namespace mda::hotspot {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int polls_in_a_sample = 200;

uint64_t increase(std::optional<uint64_t> before, std::optional<uint64_t> after) {
  return after.value_or(0) - std::min(after.value_or(0), before.value_or(0));
}

uint64_t all_traps(const MethodData& mdo) {
  uint64_t traps = mdo.overflow_trap_count().value_or(0);
  for (uint32_t reason = 0; reason < mdo.layout().trap_history_length; ++reason)
    traps += mdo.trap_count(reason, false) + mdo.trap_count(reason, true);
  return traps;
}

uint64_t events_at(const Record& record) {
  if (record.kind() != Kind::type_check) return record.execution_count().value_or(0);
  return saturating_add(record.type_profile().total(), record.failed_checks().value_or(0));
}

// A counter that has overflowed shows only a lower bound, but its bits still move.
uint64_t wrapped_increase(const Layout& layout, std::optional<uint32_t> offset, const Method& before,
                          const Method& after) {
  const auto bits = [&](const Method& method) {
    return load_ordered<uint32_t>(&method.mdo[offset.value_or(0)], layout.order) >> layout.counter_shift
                                                                                        << layout.counter_shift;
  };
  return (bits(after) - bits(before)) >> layout.counter_shift;
}

// `before` is null if the method had no profile then.
RecentCounts counts_between(const Snapshot& snapshot, const Method* before, const Method& after) {
  const MethodData now = snapshot.data(after);
  RecentCounts recent{now.invocations().value_or(0), now.backedges().value_or(0), all_traps(now),
                      now.decompile_count().value_or(0)};
  std::optional<MethodData> then;
  if (before) {
    then = snapshot.data(*before);
    const Layout& layout = snapshot.layout;
    recent.invocations = now.invocations_overflowed()
                             ? wrapped_increase(layout, layout.header.invocations, *before, after)
                             : increase(before->invocations, after.invocations);
    recent.backedges = now.backedges_overflowed() ? wrapped_increase(layout, layout.header.backedges, *before, after)
                                                  : increase(before->backedges, after.backedges);
    recent.traps = increase(all_traps(*then), recent.traps);
    recent.decompiles = increase(then->decompile_count(), recent.decompiles);
    if (before->mdo == after.mdo) return recent;
  }
  for (const Record& record : now.records())
    if (const uint64_t count = increase(then ? events_at(then->record_at(record.position())) : 0, events_at(record)))
      recent.sites.push_back({record.bci(), count});
  return recent;
}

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

void compare_compilers(const Snapshot& first, const Snapshot& second, Activity& activity) {
  for (const auto& [total, recent] : {std::pair{&JitHealth::deoptimizations, &Activity::deoptimizations},
                                      std::pair{&JitHealth::code_cache_fills, &Activity::code_cache_fills}})
    if (first.health.*total && second.health.*total)
      activity.*recent = increase(first.health.*total, second.health.*total);
  if (!first.code || !second.code) return;
  activity.compilations =
      std::ranges::count_if(second.code->compilations, [&](auto& each) { return !first.code->find(each.id); });
  if (!first.code->compilations.empty()) activity.first_new_id = first.code->compilations.back().id + 1;
  for (const Deoptimization& event : first.code->recent_events.deoptimizations)
    activity.first_new_event_ns = std::max(activity.first_new_event_ns, event.time_ns + 1);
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

  Activity activity;
  activity.interval_ms =
      static_cast<uint64_t>(std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start).count());
  VmRead second = read_vm_once(vm, options);
  compare_profiles(first, second);
  compare_compilers(first.snapshot, second.snapshot, activity);
  if (glances && second.snapshot.code) glances->report(second.return_sites, activity);
  activity.super_caches = super_caches.report();
  second.snapshot.activity = std::move(activity);
  cpu.report(second.walked, second.snapshot);
  return std::move(second.snapshot);
}

}  // namespace mda::hotspot
