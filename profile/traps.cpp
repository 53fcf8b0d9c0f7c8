// Reads the trap history and the sites' trap states against each other.
#include <mda/profile/traps.h>

#include <algorithm>

namespace mda {
namespace {

// The interpreter notes a failed cast or array store at the check's own record, so a class_check that no such record
// holds came from compiled code: a wrong guess at a call's receiver, say.
bool a_type_check_trapped(const MethodData& mdo, DeoptReason reason) {
  for (const Record& record : mdo.records())
    if ((record.kind() == Kind::type_check || record.kind() == Kind::bit) && record.has_trapped(reason)) return true;
  return false;
}

bool history_may_hold_exceptions(const MethodData& mdo, uint32_t number) {
  if (!mdo.layout().history_has_exceptions) return false;
  using enum DeoptReason;
  const DeoptReason reason = numbered_reason(mdo.layout(), number).value_or(none);
  if (reason == class_check || reason == array_check) return a_type_check_trapped(mdo, reason);
  return reason == null_check || reason == range_check || reason == div0_check;
}

}  // namespace

std::vector<TrapCount> trap_counts(const MethodData& mdo) {
  const Layout& layout = mdo.layout();
  const size_t named = std::min<size_t>(layout.trap_history_length, layout.trap_reasons.size());
  std::vector<TrapCount> counts;
  for (const bool osr : {false, true}) {
    for (uint32_t number = 0; number < named; ++number) {
      if (const uint32_t count = mdo.trap_count(number, osr))
        counts.push_back({layout.trap_reasons[number], count, osr, count == max_trap_count,
                          !osr && history_may_hold_exceptions(mdo, number)});
    }
  }
  std::stable_sort(counts.begin(), counts.end(), [](const auto& a, const auto& b) { return a.count > b.count; });
  return counts;
}

DeoptTotal total_deopts(const MethodData& mdo) {
  DeoptTotal total;
  for (const TrapCount& trap : trap_counts(mdo)) {
    if (trap.may_be_exceptions) continue;
    total.count += trap.count;
    total.at_least |= trap.at_least;
  }
  return total;
}

std::vector<std::string_view> site_trap_reasons(const MethodData& mdo, const Record& record) {
  const Layout& layout = mdo.layout();
  const TrapState state = record.trap_state();
  std::vector<std::string_view> reasons;
  if (state.reason == 0 && !state.many) return reasons;

  const bool at_branch = record.kind() == Kind::branch || record.kind() == Kind::multi_branch;
  for (uint32_t number = 0; number < layout.trap_reasons.size(); ++number) {
    if (mdo.trap_count(number, false) + mdo.trap_count(number, true) == 0) continue;
    const DeoptReason reason = numbered_reason(layout, number).value_or(DeoptReason::none);
    // Where a site stands rules aliases out: speculation has records of its own, and only a branch can be unstable.
    const bool unstable = reason == DeoptReason::unstable_if || reason == DeoptReason::unstable_fused_if;
    if (name(reason).starts_with("speculate_") != (record.kind() == Kind::speculative_trap)) continue;
    if (unstable ? !at_branch : at_branch && reason == DeoptReason::intrinsic) continue;
    if (record.has_trapped(reason)) reasons.push_back(layout.trap_reasons[number]);
  }
  if (!reasons.empty()) return reasons;
  // The history lacks it where the source has none, or was read between the two updates.
  const std::optional<DeoptReason> stored = numbered_reason(layout, state.reason);
  if (at_branch && stored == DeoptReason::intrinsic) return {name(DeoptReason::unstable_if)};
  if (state.many) return {"several"};
  return {state.reason < layout.trap_reasons.size() ? std::string_view{layout.trap_reasons[state.reason]} : "unknown"};
}

}  // namespace mda
