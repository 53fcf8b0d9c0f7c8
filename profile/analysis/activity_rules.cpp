// Marks each finding as active or past, and weighs an active one by what it seems to cost now.
#include <mda/profile/analysis/flow_counts.h>
#include <mda/profile/analysis/rules.h>
#include <mda/profile/snapshot/description.h>

namespace mda::analysis {
namespace {

constexpr double least_share_above_low = 0.05;
constexpr uint64_t enough_stacks = 20;

// Rough nanoseconds.
constexpr double recompilation_ns = 20e6, trap_ns = 5000, interpreted_byte_ns = 1, profiled_byte_ns = 0.25;
// What part of the time that is seen at a call, or in a compilation, its finding may be to blame for.
constexpr double blame_at_call = 0.25, blame_in_code = 0.1;

class ActivityRules {
 public:
  ActivityRules(const RuleContext& context, const Activity& activity)
      : context_(context),
        running_(context.running),
        has_glances_(activity.glances.has_value()),
        is_idle_(activity.glances >= enough_stacks && running_.stacks() == 0 &&
                 std::ranges::none_of(context.snapshot.methods,
                                      [](auto& each) { return !each.is_jdk && each.recent.any(); })) {}

  void judge(Finding& finding) const {
    if (!finding.active) measure(finding);
    if (context_.stakes) return;
    // A loop that makes no calls cannot be seen, however hot.
    const bool would_have_been_seen = has_glances_ && 2 * running_.stacks_without_calls() <= running_.stacks();
    if (finding.active.value_or(would_have_been_seen) && finding.share < least_share_above_low)
      finding.severity = Severity::low;
  }

 private:
  void measure(Finding& finding) const {
    const Method& method = finding.helper ? *finding.helper->method : *finding.method;
    const uint32_t bci = finding.helper ? finding.helper->bci : finding.bci.value_or(0);
    const RecentCounts& recent = method.recent;
    switch (finding.kind) {
      case FindingKind::stuck_below_tier4: return measure_slow_tier(finding);
      case FindingKind::repeated_deopt:
      case FindingKind::trap_limit:
        finding.share = context_.share_of_interval(static_cast<double>(recent.decompiles) * recompilation_ns +
                                                   static_cast<double>(recent.traps) * trap_ns);
        finding.active =
            finding.share > 0 || (finding.kind == FindingKind::trap_limit && running_.in_code_of(method).anywhere != 0);
        return;
      case FindingKind::recompilation_cutoff:
        return measure_code(finding, method, recent.any(), running_.in_code_of(method), blame_at_call);
      default: break;
    }
    const Record site = context_.snapshot.data(method).find(bci);
    finding.share =
        context_.share_of_interval(finding.cost * static_cast<double>(recent.at(bci)) /
                                   static_cast<double>(std::max({events_at(site), finding.count, uint64_t{1}})));
    if (is_call(site.kind()))
      measure_code(finding, method, recent.at(bci) != 0, running_.at_call(method, bci), blame_at_call);
    else
      measure_code(finding, method, recent.at(bci) != 0, running_.in_code_of(method), blame_in_code);
  }

  // Code that counts nothing may have run without being seen.
  void measure_code(Finding& finding, const Method& method, bool has_counted, RunningCode::Seen seen,
                    double blame) const {
    finding.share = std::max(finding.share, blame * static_cast<double>(seen.near_top) /
                                                static_cast<double>(std::max(running_.stacks(), enough_stacks)));
    const auto counts = [](const MethodCopy& copy) { return copy.code->level == tiering::profiled; };
    if (has_counted || seen.anywhere != 0)
      finding.active = true;
    else if (is_idle_ || (context_.snapshot.code && std::ranges::all_of(context_.code.copies_of(method), counts)))
      finding.active = false;
  }

  void measure_slow_tier(Finding& finding) const {
    const Method& method = *finding.method;
    const MethodData mdo = context_.snapshot.data(method);
    const auto recent = static_cast<double>(saturating_add(method.recent.invocations, method.recent.backedges));
    if (method.level == tiering::unprofiled)
      return measure_code(finding, method, recent != 0, running_.in_code_of(method), blame_at_call);
    const auto ever = static_cast<double>(saturating_add(mdo.invocations().value_or(0), mdo.backedges().value_or(0)));
    const bool is_interpreted = std::max(method.level, method.osr_level) == tiering::interpreted;
    finding.share =
        context_.share_of_interval(FlowCounts{context_.snapshot, method}.bytes_run() * recent / std::max(ever, 1.0) *
                                   (is_interpreted ? interpreted_byte_ns : profiled_byte_ns));
    finding.active = recent != 0;
    if (recent == 0) finding.severity = Severity::low;  // it is not stuck, since it is going nowhere
  }

  const RuleContext& context_;
  const RunningCode& running_;
  const bool has_glances_, is_idle_;
};

}  // namespace

double RuleContext::share_of_interval(double nanoseconds) const {
  return snapshot.activity
             ? std::min(1.0,
                        nanoseconds / 1e6 / static_cast<double>(std::max<uint64_t>(snapshot.activity->interval_ms, 1)))
             : 0;
}

void judge_activity(const RuleContext& context, std::span<Finding> found) {
  if (!context.snapshot.activity) return;
  const ActivityRules rules{context, *context.snapshot.activity};
  for (Finding& finding : found) rules.judge(finding);
}

}  // namespace mda::analysis
