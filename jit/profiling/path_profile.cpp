// What the samples of a call say.
#include <mda/jit/profiling/path_profile.h>
#include <mda/jit/runtime/objects/low_memory.h>

#include <algorithm>

namespace mda::jit {
namespace {

// Shares of the samples: of a class that is tested for, of all those together, and of one that leaves little to gain.
constexpr double tested_share = 0.1, covered_share = 0.6, dominant_share = 0.9;
constexpr uint32_t review_factor = 4;

}  // namespace

void PathProfile::note(const Klass& klass) {
  ++samples_;
  auto* row = std::ranges::find_if(
      rows_, [&](const Receiver& each) { return each.klass == low_address(&klass) || each.count == 0; });
  // The rarest gives way, so that a class which comes late still gets a row.
  if (row == rows_.end()) *--row = {};
  *row = {low_address(&klass), row->count + 1};
  for (; row != rows_.begin() && row[-1].count < row->count; --row) std::swap(row[-1], *row);
}

bool PathProfile::is_mixed() const {
  return samples_ >= fewest_samples && static_cast<double>(rows_[0].count) < dominant_share * samples_;
}

uint64_t PathProfile::count_of(uint64_t klass) const {
  const auto* row = std::ranges::find(rows_, klass, &Receiver::klass);
  return row != rows_.end() ? row->count : 0;
}

TypeProfile PathProfile::common_classes() const {
  TypeProfile types;
  for (const Receiver& row : std::span{rows_}.first(most_tested)) {
    if (static_cast<double>(row.count) < tested_share * samples_) break;
    types.rows[types.size++] = row;
    types.recorded += row.count;
  }
  if (static_cast<double>(types.recorded) < covered_share * samples_) types = {};
  types.other = samples_ - types.recorded;
  return types;
}

bool Sampler::outdates_code(const Klass& klass) {
  path->note(klass);
  if (path->samples() < std::max(next_review, PathProfile::fewest_samples)) return false;
  next_review = review_factor * path->samples();
  // By then the other calls of this code are likely to have settled too.
  is_done = path->samples() >= 2 * PathProfile::enough_samples;
  const TypeProfile common = path->common_classes();
  const auto is_known = [&](const Receiver& row) { return std::ranges::count(known, row.klass) != 0; };
  return is_done || (may_guess && path->has_one_class()) || !std::ranges::all_of(common.receivers(), is_known);
}

}  // namespace mda::jit
