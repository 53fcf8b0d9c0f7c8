// What the rules behind findings share. Not for use outside this folder.
#pragma once

#include <mda/profile/analysis/findings.h>
#include <mda/profile/analysis/program_index.h>
#include <mda/profile/analysis/running_code.h>
#include <mda/profile/tiering/policy.h>

#include <algorithm>
#include <string>
#include <vector>

namespace mda::analysis {

class Stakes;

struct RuleContext {
  const Snapshot& snapshot;
  const ProgramIndex& index;
  const CodeIndex& code;
  const RunningCode& running;
  const StableNames& names;
  const tiering::Policy& policy;
  uint64_t min_count;
  uint64_t vms;          // how many VMs' counts were added up; limits hold for each one alone
  const Stakes* stakes;  // null unless there are enough CPU samples
  bool wants_branches;

  // A caller, or an exception, matters long before it is hot.
  uint64_t rare_count() const { return std::max<uint64_t>(min_count / 10, 1); }
  double share_of_interval(double nanoseconds) const;  // 0 if there was no sample
};

// Calls, type checks and branches, and the pollution of the method that holds them.
void find_at_sites(const RuleContext& context, const Method& method, std::vector<Finding>& found);
// Deoptimizations, limits and tiers.
void find_in_history(const RuleContext& context, const Method& method, std::vector<Finding>& found);

// Hot calls that stayed calls.
void find_kept_calls(const RuleContext& context, const Method& method, std::vector<Finding>& found);
// Returns whether there is one, which then explains the method's other troubles.
bool find_storms(const RuleContext& context, const Method& method, std::vector<Finding>& found);
// The code cache, and secondary super caches.
void find_in_vm(const RuleContext& context, std::span<const Method* const> methods, std::vector<Finding>& found);
// Sets `active` and `share` where the rule has not, and makes low what costs little.
void judge_activity(const RuleContext& context, std::span<Finding> found);

// With CPU samples, these take over the weighing.
void price_findings(const Stakes& stakes, std::span<Finding> found);
void move_helpers_to_callers(const Stakes& stakes, const OwnCode& own, const StableNames& names,
                             std::vector<Finding>& found);
// Makes a library's megamorphic call a finding at the program's call that runs it.
void move_to_caller(Finding& site, const StableNames& names, const Method& caller, std::optional<uint32_t> bci);
// Returns how many. `known` are all the findings of the baseline.
size_t drop_known_findings(const StableNames& names, std::vector<Finding>& found, const Snapshot& baseline,
                           std::span<const Finding> known);

// The calls that level 4 code makes at a site, leaving out the method's own code if all its callers have inlined it.
// Empty if no such code is known.
std::optional<std::vector<SiteFate::Call>> optimized_calls(const RuleContext& context, const Method& method,
                                                           const Record& call);

// Has run enough to earn level 4, and is not there.
bool is_hot_below_tier4(const RuleContext& context, const Method& method);

std::string place_in(const Method& method, uint32_t bci);  // "line 12", else "bci 7"
// "a, b, c and 4 more", from the first few of `size` items.
std::string first_few(size_t size, size_t few, auto&& describe) {
  std::string text;
  for (size_t i = 0; i < size && i < few; ++i) text.append(i == 0 ? "" : ", ").append(describe(i));
  return size > few ? text + " and " + std::to_string(size - few) + " more" : text;
}

}  // namespace mda::analysis
