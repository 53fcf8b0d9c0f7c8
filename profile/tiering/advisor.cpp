// C2's rules for when to guess and when to inline.
#include <mda/profile/tiering/advisor.h>

#include <algorithm>

namespace mda::tiering {
namespace {

bool has_free_slot(const MethodData& profile) {
  for (const Record& record : profile.extra_records())
    if (!record) return true;
  return false;
}

Morphism morphism_of(const TypeProfile& types) {
  if (types.size == 0 || !types.other) return Morphism::unknown;
  if (*types.other != 0 || types.size > 2) return Morphism::megamorphic;
  return types.size == 1 ? Morphism::monomorphic : Morphism::bimorphic;
}

}  // namespace

uint64_t traps_in_method(const MethodData& profile, DeoptReason reason) {
  const uint32_t normal = profile.deopt_count(reason), osr = profile.osr_deopt_count(reason);
  const uint64_t overflow = std::max(normal, osr) == max_trap_count ? profile.overflow_trap_count().value_or(0) : 0;
  return overflow + normal + osr;
}

bool has_trapped_at(const MethodData& profile, uint32_t bci, DeoptReason reason) {
  if (traps_in_method(profile, reason) == 0) return false;
  if (stored_at_site(reason) == DeoptReason::none) return true;
  for (const Record& record : profile.extra_records())
    if (record.kind() == Kind::speculative_trap && record.bci() == bci && record.has_trapped(reason)) return true;
  const Record record = profile.find(bci);
  // A trap at a site with no record would have claimed a slot, had one been free.
  return record ? record.has_trapped(reason) : !has_free_slot(profile);
}

Condition method_trap_condition(const Thresholds& thresholds, DeoptReason reason, uint64_t traps) {
  if (name(reason).starts_with("speculate_"))
    return {"PerMethodSpecTrapLimit", "traps", traps, thresholds.PerMethodSpecTrapLimit};
  return {"PerMethodTrapLimit", "traps", traps, thresholds.PerMethodTrapLimit};
}

std::string_view name(Inlining answer) {
  constexpr std::string_view names[] = {"yes",       "too_deep",           "too_recursive", "never_called",
                                        "too_large", "compiled_too_large", "over_budget"};
  return names[static_cast<size_t>(answer)];
}

std::optional<Condition> Advisor::limit_on_guess(const MethodData& profile, DeoptReason reason) const {
  const uint64_t traps = traps_in_method(profile, reason);
  if (const Condition limit = method_trap_condition(thresholds_, reason, traps); limit.holds()) return limit;
  // From half-way to the cut-off, a reason that has been seen is not risked again.
  const Condition half_way{"PerMethodRecompilationCutoff", "invalidations", profile.decompile_count().value_or(0),
                           thresholds_.PerMethodRecompilationCutoff / 2 + 1};
  if (traps != 0 && half_way.holds()) return half_way;
  return std::nullopt;
}

bool Advisor::never_taken(const MethodData& profile, const Record& record, uint64_t arm_count) const {
  const uint64_t samples = record.execution_count().value_or(0);
  return arm_count == 0 && samples != 0 && samples >= thresholds_.MinBranchSamples && is_mature(profile) &&
         may_guess(profile, record.bci(), DeoptReason::unstable_if);
}

BranchGuess Advisor::branch(const MethodData& profile, const Record& record) const {
  if (record.kind() != Kind::branch) return BranchGuess::both_ways;
  if (never_taken(profile, record, record.taken())) return BranchGuess::never_taken;
  return never_taken(profile, record, record.not_taken()) ? BranchGuess::always_taken : BranchGuess::both_ways;
}

TypeGuess Advisor::types(const MethodData& profile, const Record& record) const {
  TypeGuess guess;
  guess.types = record.type_profile();
  guess.morphism = morphism_of(guess.types);
  if (guess.morphism == Morphism::unknown) return guess;

  if (guess.morphism == Morphism::megamorphic) {
    const double share = guess.types.probability(guess.types.rows[0]);
    guess.guards = share * 100 >= static_cast<double>(thresholds_.TypeProfileMajorReceiverPercent) ? 1 : 0;
    return guess;
  }
  guess.guards = guess.types.size;
  const DeoptReason reason = guess.guards == 1 ? DeoptReason::class_check : DeoptReason::bimorphic;
  if (is_mature(profile) && may_guess(profile, record.bci(), reason)) guess.on_miss = reason;
  return guess;
}

Inlining Advisor::should_inline(const InlineCandidate& callee) const {
  if (callee.depth >= thresholds_.MaxInlineLevel) return Inlining::too_deep;
  if (callee.recursion > thresholds_.MaxRecursiveInlineLevel) return Inlining::too_recursive;
  if (callee.bytecode_size <= thresholds_.MaxTrivialSize) return Inlining::yes;
  if (callee.calls == 0) return Inlining::never_called;
  const bool is_hot = callee.calls >= thresholds_.InlineFrequencyCount;
  if (callee.bytecode_size > (is_hot ? thresholds_.FreqInlineSize : thresholds_.MaxInlineSize))
    return Inlining::too_large;
  // The IR size includes what the callee inlined in its turn, which its bytecode does not show.
  if (callee.profile != nullptr && callee.profile->compiled_ir_size().value_or(0) > thresholds_.InlineIrSize)
    return Inlining::compiled_too_large;
  if (uint64_t{callee.inlined_bytes} + callee.bytecode_size > thresholds_.InlineBudget) return Inlining::over_budget;
  return Inlining::yes;
}

}  // namespace mda::tiering
