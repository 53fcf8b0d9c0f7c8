// Which guesses a compilation may make.
#include <mda/jit/profiling/speculation.h>

#include <algorithm>

namespace mda::jit {
namespace {

// A method whose code has been dropped this often is compiled with all of its paths, so that it settles.
constexpr uint32_t most_pruned_compilations = 24;
constexpr double common_class = 0.1;

Guess guess_of_classes(uint32_t rows) { return rows == 2 ? Guess::two_classes : Guess::one_class; }

}  // namespace

bool Speculation::allows(const MethodProfile& profile, uint32_t bci, Guess guess) const {
  // Many call sites, handles and paths share one bytecode, so a failure there says nothing of the next.
  if (guess == Guess::same_target || guess == Guess::class_on_path)
    return kind_ != CodeKind::first && root_->recompilations < most_pruned_compilations;
  if (kind_ == CodeKind::first || !profile.may_guess || profile.has_failed(bci, guess)) return false;
  return kind_ == CodeKind::hot || fails_for_good(guess) || advisor_.may_guess(profile.data, reason_for(guess));
}

bool Speculation::trusts(const MethodProfile& profile, const Record& record, Guess guess) const {
  return advisor_.is_mature(profile.guide()) && allows(profile, record.bci(), guess);
}

bool Speculation::may_prune(const MethodProfile& profile, const Record& record) const {
  if (kind_ == CodeKind::first || root_->recompilations >= most_pruned_compilations) return false;
  return record.execution_count().value_or(0) >= std::max<uint64_t>(min_samples_, 1) &&
         (kind_ == CodeKind::hot || trusts(profile, record, Guess::untaken_branch));
}

Speculation::Classes Speculation::classes(const MethodProfile& profile, const Record& record) const {
  const TypeProfile types = record.type_profile();
  // A training's class that is not loaded leaves its row empty, so that it reads as a call that was bound.
  const bool has_others = types.other.value_or(0) != 0 || types.bound != 0;
  const Guess all_rows = guess_of_classes(types.size);
  // Rows are never evicted, so code that counts can name their classes. Each miss fills a row or ends the guess.
  if (kind_ == CodeKind::hot) return {types, types.size, has_others ? Guess::none : all_rows};
  if (!has_others)
    return {types, types.size, types.size != 0 && trusts(profile, record, all_rows) ? all_rows : Guess::none};
  // Even where other classes come too, a test that often passes is cheaper than the dispatch that it saves.
  const auto rows = types.receivers();
  const auto common = std::count_if(rows.begin(), rows.end(),
                                    [&](const Receiver& row) { return types.probability(row) >= common_class; });
  return {types, std::max(advisor_.types(profile.data, record).guards, static_cast<uint32_t>(common))};
}

}  // namespace mda::jit
