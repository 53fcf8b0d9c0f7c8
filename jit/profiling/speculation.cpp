// Which guesses a compilation may make.
#include <mda/jit/profiling/speculation.h>

#include <algorithm>

namespace mda::jit {
namespace {

// A method whose code has been dropped this often is compiled with all of its paths, so that it settles.
constexpr uint32_t most_pruned_compilations = 24;
constexpr double common_class = 0.1;

}  // namespace

DeoptReason reason_for(Guess guess) {
  switch (guess) {
    case Guess::untaken_branch: return DeoptReason::unstable_if;
    case Guess::never_null:
    case Guess::hoisted_null_check: return DeoptReason::null_check;
    case Guess::one_class: return DeoptReason::class_check;
    case Guess::two_classes: return DeoptReason::bimorphic;
    case Guess::in_bounds:
    case Guess::hoisted_range_check: return DeoptReason::range_check;
    case Guess::non_zero: return DeoptReason::div0_check;
    case Guess::unlinked: return DeoptReason::unloaded;
    case Guess::not_overridden: return DeoptReason::constraint;
    case Guess::hoisted_guard: return DeoptReason::predicate;
    case Guess::stress: return DeoptReason::transfer_to_interpreter;
    case Guess::none: break;
  }
  return DeoptReason::none;
}

bool is_remembered(Guess guess) {
  return guess == Guess::unlinked || guess == Guess::not_overridden || guess == Guess::hoisted_null_check ||
         guess == Guess::hoisted_range_check || guess == Guess::hoisted_guard;
}

bool Speculation::allows(const MethodProfile& profile, uint32_t bci, Guess guess) const {
  if (tier_ == CodeKind::first || !profile.may_guess || profile.has_failed(bci, guess)) return false;
  return tier_ == CodeKind::hot || is_remembered(guess) || advisor_.may_guess(profile.data, bci, reason_for(guess));
}

bool Speculation::never_taken(const MethodProfile& profile, const Record& record, uint64_t arm_count) const {
  if (tier_ == CodeKind::first || arm_count != 0 || root_->recompilations >= most_pruned_compilations) return false;
  if (tier_ == CodeKind::optimized) return advisor_.never_taken(profile.data, record, arm_count);
  return record.execution_count().value_or(0) >= std::max<uint64_t>(min_samples_, 1);
}

Speculation::Classes Speculation::classes(const MethodProfile& profile, const Record& record) const {
  const auto guess_for = [](uint32_t rows) { return rows == 2 ? Guess::two_classes : Guess::one_class; };
  if (tier_ == CodeKind::optimized) {
    const tiering::TypeGuess guess = advisor_.types(profile.data, record);
    // Even where other classes come too, a test that often passes is cheaper than the dispatch that it saves.
    const auto rows = guess.types.receivers();
    const auto common = std::count_if(
        rows.begin(), rows.end(), [&](const Receiver& row) { return guess.types.probability(row) >= common_class; });
    return {guess.types, std::max(guess.guards, static_cast<uint32_t>(common)),
            guess.on_miss ? guess_for(guess.guards) : Guess::none};
  }
  // Rows are never evicted, so code that counts can name their classes. Each miss fills a row or ends the guess.
  const TypeProfile types = record.type_profile();
  return {types, types.size, types.other.value_or(0) == 0 ? guess_for(types.size) : Guess::none};
}

}  // namespace mda::jit
