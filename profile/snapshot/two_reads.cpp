// Compares the counters of two snapshots.
#include <mda/profile/snapshot/description.h>
#include <mda/profile/snapshot/two_reads.h>

#include <algorithm>

namespace mda {
namespace {

// A JVM that is warming up compiles hundreds of methods a second, and a warm one a few.
constexpr uint64_t warm_compilations_per_second = 10, warm_queue_length = 5;

uint64_t increase(std::optional<uint64_t> before, std::optional<uint64_t> after) {
  return saturating_sub(after.value_or(0), before.value_or(0));
}

uint64_t all_traps(const MethodData& mdo) {
  uint64_t traps = mdo.overflow_trap_count().value_or(0);
  for (uint32_t reason = 0; reason < mdo.layout().trap_history_length; ++reason)
    traps += mdo.trap_count(reason, false) + mdo.trap_count(reason, true);
  return traps;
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

}  // namespace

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

Activity activity_between(const Snapshot& first, const Snapshot& second) {
  Activity activity;
  for (const auto& [total, recent] : {std::pair{&JitHealth::deoptimizations, &Activity::deoptimizations},
                                      std::pair{&JitHealth::code_cache_fills, &Activity::code_cache_fills}})
    if (first.health.*total && second.health.*total)
      activity.*recent = increase(first.health.*total, second.health.*total);
  if (!first.code || !second.code) return activity;
  activity.compilations =
      std::ranges::count_if(second.code->compilations, [&](auto& each) { return !first.code->find(each.id); });
  if (!first.code->compilations.empty()) activity.first_new_id = first.code->compilations.back().id + 1;
  for (const Deoptimization& event : first.code->recent_events.deoptimizations)
    activity.first_new_event_ns = std::max(activity.first_new_event_ns, event.time_ns + 1);
  return activity;
}

std::optional<bool> is_warm(const Snapshot& snapshot) {
  if (snapshot.health.compiler_enabled == false) return std::nullopt;
  if (snapshot.health.queued > warm_queue_length) return false;
  const auto is_slow = [](uint64_t compilations, uint64_t ms) {
    return compilations * 1000 <= warm_compilations_per_second * ms;
  };
  if (const auto& activity = snapshot.activity; activity && activity->compilations)
    return is_slow(*activity->compilations, activity->interval_ms);
  if (!snapshot.code || !snapshot.uptime_ms || snapshot.code->recent_events.compilations.empty()) return std::nullopt;
  const std::vector<Compilation>& recent = snapshot.code->recent_events.compilations;
  const auto since_ms = static_cast<int64_t>(std::ranges::min(recent, {}, &Compilation::start_ns).start_ns / 1'000'000);
  return is_slow(recent.size(), saturate<uint64_t>(*snapshot.uptime_ms - since_ms));
}

}  // namespace mda
