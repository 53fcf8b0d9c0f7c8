// What every policy starts with: HotSpot's notification periods, and its answer to a trap.
#include <mda/profile/method_data_writer.h>
#include <mda/profile/shared_method_data.h>
#include <mda/profile/tiering/advisor.h>
#include <mda/profile/tiering/policy.h>

#include <algorithm>

namespace mda::tiering {
namespace {

struct WhyText {
  std::string_view name, description;
};

constexpr WhyText why_texts[] = {
    {"not_hot", "it has not run enough"},
    {"hot", "it has run enough"},
    {"optimizer_busy", "the optimizer's queue is long, so full profiling waits"},
    {"loop_compiled", "one of its loops already runs at that level"},
    {"nothing_to_profile", "it has nothing to profile"},
    {"trivial", "it is too simple to gain from profiling"},
    {"barred", "it is barred from the optimizer"},
    {"level_limit", "TieredStopAtLevel allows no higher level"},
    {"osr_disabled", "UseOnStackReplacement is off"},
    {"final_level", "code at this level does not count, so only invalidation moves it"},
};
static_assert(std::size(why_texts) == static_cast<size_t>(Why::final_level) + 1);

// HotSpot bars a method once a count exceeds its cut-off.
Condition decompile_cutoff(const Thresholds& flags, uint64_t count) {
  return {"PerMethodRecompilationCutoff", "invalidations", count, flags.PerMethodRecompilationCutoff + 1};
}
Condition repeat_cutoff(const Thresholds& flags, uint64_t count) {
  return {"PerBytecodeRecompilationCutoff", "repeated recompilations", count, flags.PerBytecodeRecompilationCutoff + 1};
}

}  // namespace

std::string_view name(Why why) { return why_texts[static_cast<size_t>(why)].name; }
std::string_view describe(Why why) { return why_texts[static_cast<size_t>(why)].description; }

std::string_view name(TrapAction action) {
  constexpr std::string_view names[] = {"none", "maybe_recompile", "reinterpret", "make_not_entrant",
                                        "make_not_compilable"};
  return names[static_cast<size_t>(action)];
}

TrapAction usual_action(DeoptReason reason) {
  switch (reason) {
    case DeoptReason::unstable_if:
    case DeoptReason::unstable_fused_if:
    case DeoptReason::unreached:
    case DeoptReason::unloaded:
    case DeoptReason::uninitialized: return TrapAction::reinterpret;
    default: return TrapAction::maybe_recompile;
  }
}

bool Route::passes() const {
  return std::all_of(conditions.begin(), conditions.end(), [](const Condition& each) { return each.holds(); });
}

uint64_t Policy::notification_period(uint32_t level, Trigger trigger) const {
  const auto period = [&](uint64_t call_log, uint64_t loop_log) {
    return uint64_t{1} << (trigger == Trigger::call ? call_log : loop_log);
  };
  switch (level) {
    case interpreted: return period(thresholds_.Tier0InvokeNotifyFreqLog, thresholds_.Tier0BackedgeNotifyFreqLog);
    case counted_only: return period(thresholds_.Tier2InvokeNotifyFreqLog, thresholds_.Tier2BackedgeNotifyFreqLog);
    case profiled: return period(thresholds_.Tier3InvokeNotifyFreqLog, thresholds_.Tier3BackedgeNotifyFreqLog);
    default: return 0;
  }
}

std::vector<Condition> Policy::cutoffs(const MethodData& profile) const {
  std::vector<Condition> known;
  if (const auto count = profile.decompile_count()) known.push_back(decompile_cutoff(thresholds_, *count));
  if (const auto count = profile.overflow_recompile_count()) known.push_back(repeat_cutoff(thresholds_, *count));
  return known;
}

bool Policy::is_barred(const MethodData& profile) const {
  return decompile_cutoff(thresholds_, profile.decompile_count().value_or(0)).holds() ||
         repeat_cutoff(thresholds_, profile.overflow_recompile_count().value_or(0)).holds();
}

TrapDecision Policy::judge_trap(const MethodData& site, const MethodData& root, const Trap& trap) const {
  TrapDecision decision;
  if (!trap.code_is_valid || trap.action == TrapAction::none) return decision;
  decision.invalidate = trap.action != TrapAction::maybe_recompile;
  decision.reprofile = trap.action == TrapAction::reinterpret;
  decision.bar = trap.action == TrapAction::make_not_compilable;
  const auto apply = [&](const Condition& limit, bool& consequence) {
    if (consequence || !limit.holds()) return;
    consequence = true;
    decision.limit = limit;
  };

  const uint64_t traps = traps_in_method(site, trap.reason) + 1;
  const bool trapped_before = has_trapped_at(site, trap.bci, trap.reason);
  const bool kept_per_site = stored_at_site(trap.reason) != DeoptReason::none;
  if (trapped_before && kept_per_site)
    apply({"PerBytecodeTrapLimit", "traps", traps, thresholds_.PerBytecodeTrapLimit}, decision.invalidate);
  apply(method_trap_condition(thresholds_, trap.reason, traps), decision.invalidate);
  if (!decision.invalidate) return decision;

  const bool recompiled_before =
      kept_per_site ? site.find(trap.bci).trap_state().recompiled : site.decompile_count().value_or(0) != 0;
  if (trapped_before && recompiled_before) {
    decision.reprofile = true;
    decision.repeated = kept_per_site;
  }
  if (decision.repeated)
    apply(repeat_cutoff(thresholds_, uint64_t{site.overflow_recompile_count().value_or(0)} + 1), decision.bar);
  apply(decompile_cutoff(thresholds_, uint64_t{root.decompile_count().value_or(0)} + 1), decision.bar);
  return decision;
}

TrapDecision handle_trap(const Policy& policy, MethodDataWriter& site, MethodDataWriter& root, const Trap& trap) {
  const TrapDecision decision = policy.judge_trap(site, root, trap);
  site.record_trap(trap.bci, trap.reason, trap.osr, decision.invalidate);
  if (decision.invalidate) root.count_decompile();
  if (decision.repeated) site.set_overflow_recompile_count(uint64_t{site.overflow_recompile_count().value_or(0)} + 1);
  if (decision.reprofile) {
    site.reset_start_values();
    root.reset_start_values();
  }
  return decision;
}

TrapDecision handle_trap(const Policy& policy, SharedMethodData& site, SharedMethodData& root, const Trap& trap) {
  TrapDecision decision;
  SharedMethodData::update_both(site, root, [&](MethodDataWriter& site_copy, MethodDataWriter& root_copy) {
    decision = handle_trap(policy, site_copy, root_copy, trap);
  });
  return decision;
}

}  // namespace mda::tiering
