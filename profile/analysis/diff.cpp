// Compares matched methods record by record, and sums the overlap as llvm-profdata does.
#include <fmt/core.h>
#include <mda/profile/analysis/diff.h>
#include <mda/profile/analysis/matching.h>
#include <mda/profile/analysis/outcomes.h>
#include <mda/profile/analysis/program_index.h>
#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/glob.h>
#include <mda/profile/support/text.h>
#include <mda/profile/tiering/policy.h>
#include <mda/profile/traps.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace mda::analysis {
namespace {

// A flip needs enough samples, and a swing that a branch near one half does not make by chance.
constexpr double min_flip_samples = 20, min_flip_swing = 0.25;
constexpr double min_overlap_samples = 100;  // chance then moves a share by about 5 points at most

struct CountPair {
  Outcome outcome;
  uint64_t before, after;
};

bool has_flipped(std::span<const CountPair> counts, bool in_between) {
  const auto earlier = [](const CountPair& each) { return static_cast<double>(each.before); };
  const auto later = [&](const CountPair& each) {
    return static_cast<double>(in_between ? growth(each.before, each.after).value_or(0) : each.after);
  };
  const CountPair *old_top = &counts.front(), *new_top = old_top;
  double old_total = 0, new_total = 0;
  for (const CountPair& each : counts) {
    old_total += earlier(each);
    new_total += later(each);
    if (earlier(each) > earlier(*old_top)) old_top = &each;
    if (later(each) > later(*new_top)) new_top = &each;
  }
  return old_top != new_top && std::min(old_total, new_total) >= min_flip_samples &&
         earlier(*old_top) / old_total - later(*old_top) / new_total >= min_flip_swing;
}

// Empty unless the site ran often on both sides.
std::optional<double> overlap_at_site(std::span<const CountPair> counts) {
  double old_total = 0, new_total = 0, shared = 0;
  for (const CountPair& each : counts) {
    old_total += static_cast<double>(each.before);
    new_total += static_cast<double>(each.after);
  }
  if (std::min(old_total, new_total) < min_overlap_samples) return std::nullopt;
  for (const CountPair& each : counts)
    shared += std::min(static_cast<double>(each.before) * (new_total / old_total), static_cast<double>(each.after));
  return std::min(1.0, shared / new_total);
}

double total_count(const MatchSide& side) {
  double total = 0;
  Outcomes outcomes;
  for (const Method* method : side.methods) {
    for (const Record& record : side.snapshot.data(*method).records()) {
      list_outcomes(record, outcomes);
      for (const Outcome& outcome : outcomes) total += static_cast<double>(outcome.count);
    }
  }
  return total;
}

std::map<std::string_view, uint64_t> deopts_by_reason(const Snapshot& snapshot, const Method* method, bool all) {
  std::map<std::string_view, uint64_t> counts;
  if (!method) return counts;
  for (const TrapCount& trap : trap_counts(snapshot.data(*method)))
    if (all || !trap.may_be_exceptions) counts[trap.reason] += trap.count;
  return counts;
}

// The scope that answers for a call: the innermost that is the program's, else the compiled method.
uint32_t answering_scope(const CompiledCode& all, const CompiledMethod& code, uint32_t scope) {
  while (scope != 0 && all.method_in(code, scope).is_jdk) scope = code.scopes[scope].caller;
  return scope;
}

// Empty unless there is level 4 code that holds the method.
std::optional<std::set<std::string>> optimized_targets(const Snapshot& snapshot, const CodeIndex& index,
                                                       const Method& method, bool only_linked) {
  std::optional<std::set<std::string>> targets;
  if (!snapshot.code || !snapshot.code->lists_calls) return targets;
  for (const auto& [code, scope] : index.copies_of(method)) {
    if (code->level != tiering::optimized || answering_scope(*snapshot.code, *code, scope) != scope) continue;
    if (!targets) targets.emplace();
    for (const CompiledCall& call : code->calls) {
      if ((only_linked && !call.linked) || answering_scope(*snapshot.code, *code, call.scope) != scope) continue;
      const std::string signature = index.target_of(*code, call).value_or("");
      if (const CallTarget target = CallTarget::of(signature); !target.selector.empty())
        targets->insert(fmt::format("{}::{}", without_address(target.class_name), target.name()));
    }
  }
  return targets;
}

// C1 counts into the profiles of the methods that it inlines, whatever code they have of their own.
void find_counting_callers(Diff& result) {
  const auto is_counted_elsewhere = [](const MethodChange& change) { return change.is_frozen() && change.heat() != 0; };
  if (!result.same_process || std::ranges::none_of(result.methods, is_counted_elsewhere)) return;
  std::unordered_map<const Method*, const MethodChange*> changes;
  for (const MethodChange& change : result.methods) changes.emplace(change.after, &change);
  const ProgramIndex index{*result.after};
  for (MethodChange& change : result.methods) {
    if (!is_counted_elsewhere(change) || change.level_changed()) continue;
    std::vector<const Method*> inlined{change.after};
    for (size_t next = 0; next < inlined.size(); ++next) {
      for (const CallSite& site : index.direct_callers(*inlined[next], 1)) {
        const auto caller = changes.find(site.caller);
        if (caller == changes.end() || std::ranges::count(caller->second->sites, site.bci, &SiteChange::bci) == 0)
          continue;
        std::vector<const Method*>& list = caller->second->is_frozen() ? inlined : change.counted_in;
        if (std::ranges::count(list, site.caller) == 0) list.push_back(site.caller);
      }
    }
    std::ranges::stable_sort(change.counted_in, std::greater{},
                             [&](const Method* each) { return changes.at(each)->heat(); });
  }
}

class Differ {
 public:
  Differ(const MatchSide& before, const MatchSide& after, Diff& result)
      : old_outcomes_(before.snapshot, before.names, classes_),
        new_outcomes_(after.snapshot, after.names, classes_),
        old_total_(total_count(before)),
        new_total_(total_count(after)),
        old_code_(before.snapshot),
        new_code_(after.snapshot),
        result_(result) {}

  void compare(const MethodPair& pair) {
    MethodChange change{pair.before, pair.after, pair.code_changed};
    const bool both = pair.before && pair.after;
    if (pair.after && !pair.code_changed) {
      compare_deopts(change);
      if (both || result_.same_process) compare_records(change);
      if (both && !result_.same_process) compare_calls(change);
    }
    const bool counted = result_.same_process && both &&
                         (!change.sites.empty() || pair.before->invocations != pair.after->invocations ||
                          pair.before->backedges != pair.after->backedges);
    result_.matched += both;
    result_.frozen += result_.same_process && change.is_frozen();
    if (counted || change.is_notable()) result_.methods.push_back(std::move(change));
  }

  std::optional<double> overlap() const {
    if (old_total_ == 0 || new_total_ == 0) return std::nullopt;
    return std::min(1.0, shared_ / new_total_);
  }

  std::optional<double> site_overlap() const {
    if (result_.compared_sites == 0) return std::nullopt;
    return site_overlaps_ / static_cast<double>(result_.compared_sites);
  }

 private:
  void compare_deopts(MethodChange& change) const {
    auto old_counts = deopts_by_reason(*result_.before, change.before, true);
    for (const auto& [reason, count] : deopts_by_reason(*result_.after, change.after, false))
      if (count > old_counts[reason]) change.new_deopts.push_back({std::string{reason}, old_counts[reason], count});
  }

  void compare_calls(MethodChange& change) const {
    const auto before = optimized_targets(*result_.before, old_code_, *change.before, false);
    const auto after = optimized_targets(*result_.after, new_code_, *change.after, true);
    if (before && after) std::ranges::set_difference(*after, *before, std::back_inserter(change.new_calls));
  }

  void compare_records(MethodChange& change) {
    std::optional<MethodData::Records> olds;
    if (change.before) olds = result_.before->data(*change.before).records().begin();
    for (const Record& record : result_.after->data(*change.after).records()) {
      // Only some JDKs give an array load a record, and it holds no count.
      if (record.stored_kind() == Kind::array_load) continue;
      while (olds && *olds != olds->end() && (**olds).stored_kind() == Kind::array_load) ++*olds;
      const Record* old = olds && *olds != olds->end() ? &**olds : nullptr;
      compare_site(change, old, record);
      if (old) ++*olds;
    }
  }

  void compare_site(MethodChange& change, const Record* old, const Record& record) {
    counts_.clear();
    bool moved = false, fell = false;
    zip_outcomes(old ? std::span{old_outcomes_.of(*old)} : std::span<const Outcome>{}, new_outcomes_.of(record),
                 [&](const Outcome& outcome, uint64_t before, uint64_t after) {
                   counts_.push_back({outcome, before, after});
                   moved |= before != after;
                   fell |= after < before;
                   if (before != 0)
                     shared_ +=
                         std::min(static_cast<double>(before) * (new_total_ / old_total_), static_cast<double>(after));
                 });
    const Kind kind = plain_kind(record.kind());
    const bool has_arms = kind == Kind::branch || kind == Kind::multi_branch;
    if (const auto overlap = has_arms || has_receivers(kind) ? overlap_at_site(counts_) : std::nullopt) {
      site_overlaps_ += *overlap;
      ++result_.compared_sites;
    }
    if (!moved) return;

    SiteChange site{record.bci(), kind, {}};
    site.fell = fell && result_.same_process;
    if (has_arms) site.flipped = has_flipped(counts_, result_.same_process);
    if (old && has_receivers(site.kind)) compare_types(site, old->type_profile(), record.type_profile());
    if (!result_.same_process && !site.is_notable()) return;
    for (const auto& [outcome, before, after] : counts_) {
      if (before == 0 && after == 0) continue;
      site.counts.push_back({outcome.way == Outcome::receiver
                                 ? classes_.names()[outcome.id]
                                 : outcome_label(*result_.after, *change.after, record, outcome),
                             before, after});
    }
    change.sites.push_back(std::move(site));
  }

  void compare_types(SiteChange& site, const TypeProfile& before, const TypeProfile& after) const {
    // A class that a full site did not list may have been among its unrecorded ones.
    if (before.recorded == 0 || before.other != 0u) return;
    site.overflowed = after.size != 0 && after.other.value_or(0) != 0;
    const auto class_of = [&](const CountPair& each) -> const std::string& {
      return classes_.names()[each.outcome.id];
    };
    for (const CountPair& each : counts_) {
      const auto was_seen = [&](const CountPair& old) {
        return old.outcome.way == Outcome::receiver && old.before != 0 &&
               may_be_same_class(class_of(old), class_of(each));
      };
      if (each.outcome.way == Outcome::receiver && each.after != 0 &&
          std::none_of(counts_.begin(), counts_.end(), was_seen))
        site.new_types.push_back(class_of(each));
    }
  }

  NameTable classes_;
  ComparableOutcomes old_outcomes_, new_outcomes_;
  double old_total_, new_total_, shared_ = 0, site_overlaps_ = 0;
  std::vector<CountPair> counts_;
  CodeIndex old_code_, new_code_;
  Diff& result_;
};

void order_changes(Diff& result) {
  using Rank = std::tuple<bool, int, uint64_t>;  // highest first
  const auto rank = [&](const MethodChange& change) -> Rank {
    const bool own = !change.method().is_jdk;
    if (result.same_process) return {own, change.counts_by_itself(), change.heat()};
    const bool behaves_otherwise = change.code_changed || !change.sites.empty() || !change.new_deopts.empty();
    return {own,
            !change.new_calls.empty() ? 3
            : behaves_otherwise       ? 2
                                      : change.level_changed(),
            change.method().heat()};
  };
  std::stable_sort(result.methods.begin(), result.methods.end(), [&](auto& a, auto& b) { return rank(a) > rank(b); });
}

void add_diff_notes(Diff& result) {
  if (!result.same_process) return;
  if (result.frozen != 0)
    result.notes.push_back(fmt::format("Code at level 4 or 1 does not count, so {} there may be far hotter than shown.",
                                       counted(result.frozen, "method")));
  const auto fell = [](const MethodChange& change) {
    return change.counters_fell() ||
           std::any_of(change.sites.begin(), change.sites.end(), [](auto& site) { return site.fell; });
  };
  if (const auto count = std::count_if(result.methods.begin(), result.methods.end(), fell))
    result.notes.push_back(
        fmt::format("Counts fell in {}, as they do when a class is unloaded or a counter is reset. "
                    "What ran there in between is unknown.",
                    counted(static_cast<uint64_t>(count), "method")));
}

}  // namespace

std::optional<uint64_t> growth(std::optional<uint64_t> before, std::optional<uint64_t> after) {
  if (!before || !after || *after < *before) return std::nullopt;
  return *after - *before;
}

bool MethodChange::level_changed() const {
  if (!before || !after || !before->level || !after->level) return false;
  // Code for a loop tells nothing unless it is of a higher level than the method's.
  const auto highest = [](const Method& method) { return std::max(method.level, method.osr_level); };
  return before->level != after->level || highest(*before) != highest(*after);
}

bool MethodChange::is_notable() const { return level_changed() || is_more_than_level(); }

bool MethodChange::is_more_than_level() const {
  return !before || !after || code_changed || !new_deopts.empty() || !new_calls.empty() ||
         std::any_of(sites.begin(), sites.end(), [](const SiteChange& site) { return site.is_notable(); });
}

std::optional<uint64_t> MethodChange::invocations() const {
  return after && !code_changed ? growth(before ? before->invocations : 0, after->invocations) : std::nullopt;
}

std::optional<uint64_t> MethodChange::backedges() const {
  return after && !code_changed ? growth(before ? before->backedges : 0, after->backedges) : std::nullopt;
}

uint64_t MethodChange::heat() const { return saturating_add(invocations().value_or(0), backedges().value_or(0)); }

bool MethodChange::is_frozen() const {
  return after && (after->level == tiering::optimized || after->level == tiering::unprofiled ||
                   after->osr_level == tiering::optimized);
}

bool MethodChange::counts_by_itself() const { return heat() != 0 && (!is_frozen() || level_changed() || !before); }

bool MethodChange::counters_fell() const {
  return before && after && !code_changed &&
         (after->invocations < before->invocations || after->backedges < before->backedges);
}

std::optional<int64_t> Diff::interval_ms() const {
  return same_process ? time_between_ms(*before, *after) : std::nullopt;
}

Diff diff(const Snapshot& a, const Snapshot& b, std::span<const std::string> globs) {
  Diff result{&a, &b, is_same_process(a, b)};
  if (result.interval_ms().value_or(0) < 0) {
    std::swap(result.before, result.after);
    result.notes.emplace_back("The second snapshot is the older, so the two were taken in order of time.");
  }
  for (const std::string& glob : globs)
    if (methods_matching(*result.before, {&glob, 1}).empty()) select_methods(*result.after, {&glob, 1});

  const std::vector<const Method*> olds = methods_matching(*result.before, globs);
  const std::vector<const Method*> news = methods_matching(*result.after, globs);
  const StableNames old_names{*result.before}, new_names{*result.after};
  const MatchSide before{*result.before, result.same_process ? nullptr : &old_names, olds};
  const MatchSide after{*result.after, result.same_process ? nullptr : &new_names, news};

  Differ differ{before, after, result};
  for (const MethodPair& pair : match_methods(before, after)) differ.compare(pair);
  result.overlap = differ.overlap();
  result.site_overlap = differ.site_overlap();
  find_counting_callers(result);
  order_changes(result);
  add_diff_notes(result);
  return result;
}

}  // namespace mda::analysis
