// The rules for a method's history: repeated deoptimization, trap limits, cut-offs, and tiers that were never reached.
#include <fmt/core.h>
#include <mda/profile/analysis/explanation.h>
#include <mda/profile/analysis/obstacles.h>
#include <mda/profile/analysis/rules.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/support/text.h>
#include <mda/profile/tiering/advisor.h>
#include <mda/profile/traps.h>

#include <algorithm>
#include <map>

namespace mda::analysis {
namespace {

constexpr uint64_t min_recompilations = 3;                           // one or two are how a JIT learns
constexpr uint64_t min_unexplained_decompiles = 6;                   // a large method inlines many that each trap once
constexpr double recompilation_cost = 20'000, slow_tier_cost = 100;  // beside site_rules.cpp's costs
// Code that is inlined at level 3 asks the policy only every 2^20 calls, and a busy compiler raises its thresholds.
constexpr uint64_t overdue_count = 1 << 22;

std::string_view advice_for(DeoptReason reason) {
  using enum DeoptReason;
  switch (reason) {
    case unstable_if:
    case unstable_fused_if:
    case unreached:
      return "Paths that warm-up never took were left out of the code: take them during warm-up, or move them to a "
             "method of their own.";
    case class_check:
    case bimorphic:
    case array_check:
    case speculate_class_check:
      return "New classes kept arriving after compilation: warm up with all of them, or give each its own site.";
    case null_check:
    case null_assert:
    case speculate_null_check:
    case speculate_null_assert: return "Test for null, in place of relying on the exception or on there being none.";
    case range_check:
    case div0_check: return "Test the index or divisor first, in place of catching the exception.";
    case unloaded:
    case uninitialized: return "Load and initialize the classes that the method uses before it gets hot.";
    case predicate:
    case profile_predicate:
    case loop_limit_check:
      return "A check that was moved out of a loop failed: keep the loop's bounds within the array's.";
    default: return "Log the traps with JFR's jdk.Deoptimization event to see what set them off.";
  }
}

class HistoryRules {
 public:
  HistoryRules(const RuleContext& context, const Method& method, std::vector<Finding>& found)
      : context_(context), method_(method), mdo_(context.snapshot.data(method)), found_(found) {}

  void run() {
    const size_t first = found_.size();
    std::vector<std::string_view> seen;
    const std::vector<TrapCount> traps = trap_counts(mdo_);
    shares_overflow_ = std::count_if(traps.begin(), traps.end(), [](auto& trap) { return trap.at_least; }) > 1;
    for (const TrapCount& trap : traps) {
      if (std::find(seen.begin(), seen.end(), trap.reason) != seen.end()) continue;  // the other half of the history
      seen.push_back(trap.reason);
      if (const std::optional<DeoptReason> reason = parse_deopt_reason(trap.reason)) judge_traps(trap, *reason);
    }
    judge_summed_traps();
    if (find_storms(context_, method_, found_) || judge_cutoffs()) return;
    if (found_.size() == first) judge_decompiles();
    judge_tier();
  }

 private:
  uint64_t each_vm(uint64_t count) const { return count / context_.vms; }
  uint64_t decompiles() const { return mdo_.decompile_count().value_or(0); }
  std::string in_all_vms() const { return context_.vms > 1 ? fmt::format(" in {} VMs", grouped(context_.vms)) : ""; }

  Finding& add(FindingKind kind, Severity severity, uint64_t count, double cost, std::string message,
               std::string_view advice) {
    return found_.emplace_back(
        Finding{kind, severity, &method_, std::nullopt, count, cost, std::move(message), std::string{advice}});
  }

  // The likeliest first: by logged deoptimizations, then those that caused a recompilation. Any reason if it is empty.
  std::vector<uint32_t> sites_of(std::string_view reason) const {
    std::map<uint32_t, uint64_t> weights;
    for (const Deoptimization* deopt : context_.index.deopts_in(method_))
      if (reason.empty() || deopt->reason == reason) weights[deopt->site.bci] += 2;
    for (const MethodData::Records& records : {mdo_.records(), mdo_.extra_records()}) {
      for (const Record& record : records) {
        if (!record || !record.trap_state()) continue;
        const std::vector<std::string_view> reasons = site_trap_reasons(mdo_, record);
        if (reason.empty() || std::find(reasons.begin(), reasons.end(), reason) != reasons.end())
          weights[record.bci()] += record.trap_state().recompiled;
      }
    }
    std::vector<uint32_t> sites;
    sites.reserve(weights.size());
    for (const auto& [bci, weight] : weights) sites.push_back(bci);
    std::stable_sort(sites.begin(), sites.end(), [&](uint32_t a, uint32_t b) { return weights[a] > weights[b]; });
    return sites;
  }

  std::string describe_sites(const std::vector<uint32_t>& sites) const {
    std::vector<std::string> places;
    for (const uint32_t bci : sites)
      if (std::string place = place_in(method_, bci); places.empty() || places.back() != place)
        places.push_back(std::move(place));
    return places.empty() ? "" : ", at " + first_few(places.size(), 6, [&](size_t i) { return places[i]; });
  }

  static void set_sites(Finding& finding, const std::vector<uint32_t>& sites) {
    finding.trap_sites = sites;
    if (!sites.empty()) finding.bci = sites.front();
  }

  void judge_traps(const TrapCount& trap, DeoptReason reason) {
    const bool at_least = trap.at_least && shares_overflow_;
    const uint64_t traps = at_least ? trap.count : tiering::traps_in_method(mdo_, reason);
    if (each_vm(traps) < std::min(min_recompilations, context_.policy.thresholds().PerMethodTrapLimit)) return;
    const std::vector<uint32_t> sites = sites_of(trap.reason);
    const std::string evidence = fmt::format("{}{}{} for {}{}", at_least ? "at least " : "", counted(traps, "time"),
                                             in_all_vms(), trap.reason, describe_sites(sites));
    const auto add_for_reason = [&](FindingKind kind, Severity severity, uint64_t weight, std::string message) {
      Finding& finding = add(kind, severity, traps, static_cast<double>(weight) * recompilation_cost,
                             std::move(message), advice_for(reason));
      finding.reason = trap.reason;
      // A cast that throws has a finding of its own.
      finding.may_throw_unseen =
          kind == FindingKind::trap_limit && trap.may_be_exceptions && reason != DeoptReason::class_check;
      set_sites(finding, sites);
    };

    const tiering::Condition limit =
        tiering::method_trap_condition(context_.policy.thresholds(), reason, each_vm(traps));
    if (limit.holds() && context_.snapshot.is_mature(method_) != false)
      add_for_reason(
          FindingKind::trap_limit, Severity::high, traps,
          fmt::format("{} {}. From {}={} on, the optimizer no longer assumes anywhere in the method that {}.",
                      trap.may_be_exceptions ? "Threw or deoptimized" : "Deoptimized", evidence, limit.flag,
                      limit.threshold, guess_behind(trap.reason)));

    // Code survives a few failed checks, but not one untaken path. Exceptions count only as far as code was dropped.
    const bool drops_at_once = tiering::usual_action(reason) == tiering::TrapAction::reinterpret;
    const uint64_t per_drop =
        drops_at_once ? 1 : std::max<uint64_t>(context_.policy.thresholds().PerBytecodeTrapLimit, 1);
    uint64_t drops = std::max(traps / per_drop, std::min<uint64_t>(sites.size(), decompiles()));
    if (trap.may_be_exceptions) drops = std::min(drops, decompiles());
    if (each_vm(drops) < min_recompilations) return;
    std::string message =
        fmt::format("{} {}.", trap.may_be_exceptions ? "Threw or deoptimized" : "Deoptimized", evidence);
    if (decompiles() != 0)
      message += fmt::format(" Its own code was thrown away {}.", counted(decompiles(), "time"));
    else if (mdo_.decompile_count())
      message += " The code that trapped was of callers that had inlined it.";
    add_for_reason(FindingKind::repeated_deopt, Severity::medium, drops, std::move(message));
  }

  void judge_summed_traps() {
    for (const auto& [reason, limit] :
         summed_trap_limits(context_.snapshot, context_.code, method_, context_.policy.thresholds())) {
      add(FindingKind::trap_limit, Severity::medium, limit.value, static_cast<double>(limit.value),
          fmt::format("It and the methods that it inlined threw or deoptimized {} for {}. From {}={} on, the optimizer "
                      "no longer assumes in the rest of a compilation that {}.",
                      counted(limit.value, "time"), name(reason), limit.flag, limit.threshold,
                      guess_behind(name(reason))),
          advice_for(reason))
          .reason = name(reason);
    }
  }

  std::string own_traps() const {
    const std::string traps = describe_traps(mdo_);
    return traps.empty() ? "It has no traps of its own." : fmt::format("Its own traps: {}.", traps);
  }

  void judge_decompiles() {
    if (each_vm(decompiles()) < min_unexplained_decompiles) return;
    Finding& finding = add(
        FindingKind::repeated_deopt, Severity::medium, decompiles(),
        static_cast<double>(decompiles()) * recompilation_cost,
        fmt::format("Its code was thrown away {}{}. {} Traps in methods that it inlined, and the loading of classes, "
                    "count against it too.",
                    counted(decompiles(), "time"), in_all_vms(), own_traps()),
        "Look for traps in the methods that it calls, and warm it up with more varied input.");
    set_sites(finding, sites_of({}));
  }

  bool judge_cutoffs() {
    if (decompiles() == 0 && mdo_.overflow_recompile_count().value_or(0) == 0) return false;
    for (const tiering::Condition& cutoff : context_.policy.cutoffs(mdo_)) {
      if (each_vm(cutoff.value) < cutoff.threshold) continue;
      Finding& finding = add(
          FindingKind::recompilation_cutoff, Severity::high, cutoff.value,
          static_cast<double>(cutoff.value) * recompilation_cost + static_cast<double>(method_.heat()) * slow_tier_cost,
          fmt::format("After {} {}{}, which is past {}={}, it is barred from level 4 for good. {}",
                      grouped(cutoff.value), cutoff.quantity, in_all_vms(), cutoff.flag, cutoff.threshold - 1,
                      own_traps()),
          "Remove the cause of the traps, or split the method so that the unstable part is compiled alone.");
      set_sites(finding, sites_of({}));
      return true;
    }
    return false;
  }

  void judge_tier() {
    const tiering::Thresholds& flags = context_.policy.thresholds();
    // A loop that began in slow code stays there, whatever code later calls get.
    const bool is_looping = method_.recent.backedges >= flags.Tier4BackEdgeThreshold;
    const bool is_below = is_hot_below_tier4(context_, method_);
    if (flags.TieredStopAtLevel < tiering::optimized || (!is_below && !is_looping)) return;
    const auto report = [&](std::string_view cause, std::string_view advice) -> Finding& {
      return add(
          FindingKind::stuck_below_tier4, Severity::high, method_.heat(),
          static_cast<double>(method_.heat()) * slow_tier_cost,
          fmt::format("{} after {} {} and {} loop iterations: {}.",
                      is_below ? fmt::format("Still at level {}", method_.level.value_or(0))
                               : "A loop still runs below level 4",
                      describe_invocations(context_.snapshot, method_), method_.invocations == 1u ? "call" : "calls",
                      describe_backedges(context_.snapshot, method_), cause),
          advice);
    };
    if (const std::optional<Obstacle> obstacle = obstacle_to_optimizer(context_.snapshot, method_, flags)) {
      if (obstacle->cause == Obstacle::Cause::compiler_off) return;  // one finding stands for all
      if (obstacle->stops_calls() || is_looping ||
          each_vm(mdo_.invocations().value_or(0)) < flags.Tier4MinInvocationThreshold)
        return void(report(obstacle->clause, obstacle->advice).bci = obstacle->bci);
    }
    // Counts alone do not tell a method that is stuck from one that lost its code and has not run since.
    const bool is_counting =
        saturating_add(method_.recent.invocations, method_.recent.backedges) >= flags.Tier4BackEdgeThreshold;
    const uint64_t now = saturating_add(mdo_.invocations().value_or(0), mdo_.backedges().value_or(0));
    const uint64_t start = saturating_add(mdo_.invocations_start().value_or(0), mdo_.backedges_start().value_or(0));
    if (is_below && is_counting && now - std::min(now, start) >= overdue_count && !may_be_compiled_soon())
      report("it is still counting, and the profile shows no cause",
             "Look for its failed compilations with -XX:+PrintCompilation.");
  }

  bool may_be_compiled_soon() const {
    const Snapshot& snapshot = context_.snapshot;
    const auto is_new = [&](const CompiledMethod* code) {
      return snapshot.activity && code->id >= snapshot.activity->first_new_id;
    };
    return snapshot.health.warm == false || snapshot.health.queued > 0u ||
           std::ranges::any_of(context_.code.compilations_of(method_), is_new);
  }

  const RuleContext& context_;
  const Method& method_;
  MethodData mdo_;
  std::vector<Finding>& found_;
  bool shares_overflow_ = false;  // several reasons' counts are full, and one count holds the rest of them all
};

}  // namespace

bool is_hot_below_tier4(const RuleContext& context, const Method& method) {
  if (method.level.value_or(tiering::optimized) >= tiering::optimized || method.osr_level == tiering::optimized)
    return false;
  MaturityThresholds thresholds = context.policy.thresholds().maturity();
  thresholds.percentage = 100 * context.vms;  // the level 4 tests themselves
  return context.snapshot.data(method).is_mature(thresholds);
}

void find_in_history(const RuleContext& context, const Method& method, std::vector<Finding>& found) {
  HistoryRules{context, method, found}.run();
}

}  // namespace mda::analysis
