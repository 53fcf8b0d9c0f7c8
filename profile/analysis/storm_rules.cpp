// The rules for deoptimization that never ends: traps that no longer recompile, and code that is invalidated again and
// again. Neither shows in a method's trap history.
#include <fmt/core.h>
#include <mda/profile/analysis/rules.h>
#include <mda/profile/support/text.h>

#include <map>

namespace mda::analysis {
namespace {

constexpr double deoptimization_ns = 5000, invalidation_ns = 50e6;
constexpr uint64_t least_remembered_traps = 2, least_recent_invalidations = 4, least_invalidations = 10;

struct RememberedTraps {
  uint64_t all = 0, recent = 0;
};

RememberedTraps remembered_at(const RuleContext& context, const CompiledMethod& code, const Method& method,
                              uint32_t bci) {
  RememberedTraps traps;
  if (!context.snapshot.code) return traps;
  const std::optional<Activity>& activity = context.snapshot.activity;
  for (const Deoptimization& event : context.snapshot.code->recent_events.deoptimizations) {
    if (event.compile_id != code.id || event.site.bci != bci || event.site.method.name != method.name ||
        event.action != "none")
      continue;
    ++traps.all;
    traps.recent += activity && event.time_ns >= activity->first_new_event_ns;
  }
  return traps;
}

std::string storm_advice(const RuleContext& context, const Method& method) {
  const tiering::Thresholds& flags = context.policy.thresholds();
  const MethodData mdo = context.snapshot.compiler_data(method);
  const bool is_past_half = mdo.decompile_count() > flags.PerMethodRecompilationCutoff / 2;
  return fmt::format(
      "The optimizer stopped recompiling for traps here after too many recompilations (JDK-8374307). Split the method, "
      "or take its "
      "paths during warm-up, or try -XX:{}=-1. Only a restart ends it.",
      is_past_half ? "PerMethodRecompilationCutoff" : "PerBytecodeRecompilationCutoff");
}

// A branch was cut out because its arm had no count. The interpreter counts there after each trap, so the smaller arm
// is now a lower bound on the number of traps.
bool judge_trap(const RuleContext& context, const Method& method, const CompiledMethod& code, const CompiledTrap& trap,
                std::vector<Finding>& found) {
  const Record site = context.snapshot.data(method).find(trap.bci);
  const bool is_cut_branch = trap.reason == DeoptReason::unstable_if && site.kind() == Kind::branch;
  const uint64_t counted_traps = is_cut_branch ? std::min(site.taken(), site.not_taken()) : 0;
  const RememberedTraps remembered = remembered_at(context, code, method, trap.bci);
  const std::optional<uint64_t> in_vm = context.snapshot.health.deoptimizations;
  if (in_vm && *in_vm < context.min_count) return false;
  // Other code that shares the profile counts there too, so the VM's own record decides where there is one.
  if (remembered.all < least_remembered_traps &&
      (counted_traps < context.min_count || (in_vm && *in_vm < counted_traps / 2)))
    return false;

  const uint64_t count = counted_traps != 0 ? counted_traps : in_vm.value_or(remembered.all);
  Finding finding{FindingKind::deopt_storm,
                  Severity::high,
                  &method,
                  trap.bci,
                  count,
                  static_cast<double>(count) * deoptimization_ns,
                  fmt::format("Level 4 code traps here for {} with the action none: it falls back to the interpreter "
                              "each time, and is never recompiled. {}",
                              name(trap.reason),
                              counted_traps != 0 ? fmt::format("That has happened at least {}.", counted(count, "time"))
                                                 : fmt::format("The VM has had {} in all, and the last ones were here.",
                                                               counted(count, "deoptimization"))),
                  storm_advice(context, method)};
  finding.reason = name(trap.reason);
  finding.trap_sites = {trap.bci};
  if (const std::optional<Activity>& activity = context.snapshot.activity) {
    const uint64_t recent = activity->deoptimizations.value_or(method.recent.at(trap.bci));
    finding.active = recent != 0 && (remembered.recent != 0 || method.recent.at(trap.bci) != 0);
    if (*finding.active) finding.share = context.share_of_interval(static_cast<double>(recent) * deoptimization_ns);
  }
  found.push_back(std::move(finding));
  return true;
}

bool judge_traps_that_stay(const RuleContext& context, const Method& method, std::vector<Finding>& found) {
  for (const MethodCopy& copy : context.code.copies_of(method))
    for (const CompiledTrap& trap : copy.code->traps)
      if (trap.scope == copy.scope && trap.reason != DeoptReason::none && trap.action == tiering::TrapAction::none &&
          judge_trap(context, method, *copy.code, trap, found))
        return true;
  return false;
}

// The most compilations of one kind, from an id on, that have since been thrown away.
uint64_t thrown_away(std::span<const CompiledMethod* const> compilations, uint32_t first_id) {
  std::map<std::pair<uint32_t, std::optional<uint32_t>>, uint64_t> by_kind;
  uint64_t most = 0;
  for (const CompiledMethod* code : compilations)
    if (code->id >= first_id && !code->in_use) most = std::max(most, ++by_kind[{code->level, code->osr_bci}]);
  return most;
}

bool judge_invalidations(const RuleContext& context, const Method& method, std::vector<Finding>& found) {
  const std::optional<Activity>& activity = context.snapshot.activity;
  const auto compilations = context.code.compilations_of(method);
  // Each trap that drops level 4 code accounts for one compilation of each kind. JDK 8 frees such code at once, but
  // also counts a decompile where no trap was, which the VM's total of traps gives away.
  const auto unexplained = [&](uint32_t first_id, uint64_t decompiles, std::optional<uint64_t> traps_in_vm) {
    return std::max(thrown_away(compilations, first_id), decompiles) -
           std::min(decompiles, traps_in_vm.value_or(decompiles));
  };
  const uint64_t ever = unexplained(0, context.snapshot.data(method).decompile_count().value_or(0),
                                    context.snapshot.health.deoptimizations);
  const uint64_t recent =
      activity ? unexplained(activity->first_new_id, method.recent.decompiles, activity->deoptimizations) : 0;
  if (recent < least_recent_invalidations && ever < least_invalidations) return false;

  const bool is_active = recent >= least_recent_invalidations;
  const uint64_t count = is_active ? recent : ever;
  // An invokedynamic names no class.
  const bool uses_handles = std::ranges::any_of(method.references, [](const Reference& each) {
    return each.text.starts_with("java.lang.invoke.") || each.text.find("::") > each.text.find('(');
  });
  Finding& finding = found.emplace_back(
      Finding{FindingKind::deopt_storm, Severity::high, &method, std::nullopt, count,
              static_cast<double>(count) * invalidation_ns,
              fmt::format("Its code was invalidated and compiled again at least {}{}, and no trap did that: something "
                          "that the compiler took to be constant keeps changing.",
                          counted(count, "time"), is_active ? " during the sample" : ""),
              fmt::format("{} Change it less often, or read a value that changes from a volatile field.",
                          uses_handles ? "It uses method handles: look for a MutableCallSite whose target is set again "
                                         "and again, or for SwitchPoints."
                                       : "Look for a MutableCallSite or a SwitchPoint in what it calls, or for an "
                                         "agent that redefines classes.")});
  if (activity) {
    finding.active = is_active;
    finding.share = context.share_of_interval(static_cast<double>(recent) * invalidation_ns);
  }
  return true;
}

}  // namespace

bool find_storms(const RuleContext& context, const Method& method, std::vector<Finding>& found) {
  return judge_traps_that_stay(context, method, found) || judge_invalidations(context, method, found);
}

}  // namespace mda::analysis
