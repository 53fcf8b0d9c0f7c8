// Holds two snapshots' flags, samples, compiled code and findings against each other.
#include <mda/profile/analysis/diff.h>
#include <mda/profile/analysis/matching.h>
#include <mda/profile/analysis/stakes.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/glob.h>

#include <cmath>
#include <map>

namespace mda::analysis {
namespace {

constexpr double least_time_change = 0.01, deviations_beyond_chance = 3;

struct CauseSide {
  CauseSide(const Snapshot& of, const FindingOptions& options) : snapshot(of), names(of), code(of) {
    methods = methods_matching(of, options.methods);
    if (of.samples && of.samples->total() != 0) stakes.emplace(of, time.emplace(of, options.own), code);
  }

  const Snapshot& snapshot;
  const StableNames names;
  const CodeIndex code;
  std::vector<const Method*> methods;
  std::optional<CpuTime> time;
  std::optional<Stakes> stakes;
};

// Switches come first, since the many sizes and thresholds that differ mostly follow from them.
std::vector<FlagChange> flag_changes(const Snapshot& before, const Snapshot& after) {
  constexpr std::string_view random_flag = "SharedBaseAddress";
  std::vector<FlagChange> changes;
  for (const auto& [name, value] : before.flags)
    if (const std::optional<int64_t> now = after.flag(name); now && now != value && name != random_flag)
      changes.push_back({name, value, *now});
  std::stable_partition(changes.begin(), changes.end(), [](const FlagChange& each) {
    return std::min(each.before, each.after) == 0 && std::max(each.before, each.after) == 1;
  });
  return changes;
}

using Shares = std::map<SampledMethod, double>;

Shares kind_shares(const CpuTime& time) {
  Shares shares;
  for (const TimeShare& each : time.shares()) shares[{{"", std::string{each.name}, ""}}] = time.share(each.samples);
  return shares;
}

Shares method_shares(const CauseSide& side, const CpuTime& time, std::span<const std::string> globs) {
  Shares shares;
  for (const MethodTime& each : time.methods()) {
    const SampledMethod& method = *each.method;
    if (!method_matches(globs, method.class_name, method.name, method.descriptor)) continue;
    // Overloads are one, since another profiler's stacks cannot tell them apart.
    shares[{{std::string{side.names.of(method.class_name)}, method.name, ""}, method.work}] +=
        time.share(std::max(each.self, each.with_libraries));
  }
  return shares;
}

std::vector<TimeChange> time_changes(Shares before, Shares after, const CpuTime& old_time, const CpuTime& new_time) {
  const auto old_total = static_cast<double>(old_time.total()), new_total = static_cast<double>(new_time.total());
  for (const auto& entry : before) after.try_emplace(entry.first);
  std::vector<TimeChange> changes;
  for (const auto& [method, now] : after) {
    const double then = before[method],
                 pooled = std::min(1.0, (then * old_total + now * new_total) / (old_total + new_total));
    const double deviation = std::sqrt(pooled * (1 - pooled) * (1 / old_total + 1 / new_total));
    if (std::abs(now - then) >= std::max(least_time_change, deviations_beyond_chance * deviation))
      changes.push_back({method, then, now});
  }
  std::ranges::stable_sort(changes, std::greater{}, [](const TimeChange& each) {
    return std::pair{each.after > each.before, std::abs(each.after - each.before)};
  });
  return changes;
}

// The calls of `calling` that have run, at sites where no optimized copy of `inlining` has one.
void add_inlining_changes(const CauseSide& calling_side, const Method& calling, const CauseSide& inlining_side,
                          const Method& inlining, std::vector<InliningChange>& changes) {
  if (calling_side.code.copies_of(calling).empty() || inlining_side.code.copies_of(inlining).empty()) return;
  const auto has_run = [](const SiteFate::Call& each) { return each.call->linked; };
  const MethodData other_mdo = inlining_side.snapshot.data(inlining);
  auto other = other_mdo.records().begin();
  for (const Record& record : calling_side.snapshot.data(calling).records()) {
    const Record other_record = *other;
    ++other;
    if (!is_call(record.kind())) continue;
    const SiteFate fate = calling_side.code.fate_of(calling, record);
    const auto call = std::ranges::find_if(fate.calls, has_run);
    if (fate.level != tiering::optimized || call == fate.calls.end()) continue;
    const SiteFate other_fate = inlining_side.code.fate_of(inlining, other_record);
    if (other_fate.level != tiering::optimized || other_fate.inlined + other_fate.no_call == 0 ||
        std::ranges::any_of(other_fate.calls, has_run))
      continue;
    std::optional<double> share;
    if (calling_side.stakes && calling_side.time) {
      const uint64_t samples = calling_side.stakes->of_call(calling, record.bci(), true).samples;
      if (!calling_side.stakes->is_hot(samples)) continue;
      share = calling_side.time->share(samples);
    }
    changes.push_back({&calling, record.bci(), calling_side.code.target_of(*call->code, *call->call).value_or("?"),
                       describe_reason(calling_side.snapshot.code.value(), *call->call), share});
  }
}

void compare_inlining(const CauseSide& before, const CauseSide& after, std::span<const MethodPair> pairs,
                      const OwnCode& own, DiffCauses& causes) {
  const auto lists_calls = [](const CauseSide& side) { return side.snapshot.code && side.snapshot.code->lists_calls; };
  if (!lists_calls(before) || !lists_calls(after)) return;
  std::vector<InliningChange>&lost = causes.inlining_lost.emplace(), &gained = causes.inlining_gained.emplace();
  for (const MethodPair& pair : pairs) {
    if (!pair.before || !pair.after || pair.code_changed) continue;
    add_inlining_changes(after, *pair.after, before, *pair.before, lost);
    add_inlining_changes(before, *pair.before, after, *pair.after, gained);
  }
  for (std::vector<InliningChange>* changes : {&lost, &gained})
    std::ranges::stable_sort(*changes, std::greater{}, [&](const InliningChange& each) {
      return std::tuple{each.cpu_share, own.holds(*each.method), each.method->heat()};
    });
}

// Methods with a new finding that has a price come first, and then those that gained time.
void put_causes_first(Diff& diff, const DiffCauses& causes, const StableNames& names,
                      std::span<const MethodPair> pairs) {
  std::unordered_map<const Method*, size_t> ranks;
  for (const Finding& finding : causes.new_findings)
    if (finding.cpu_share) ranks.try_emplace(finding.method, ranks.size());
  for (const TimeChange& change : causes.methods.value_or(std::vector<TimeChange>{}))
    for (const MethodPair& pair : pairs)
      if (change.after > change.before && pair.after && pair.after->name == change.method.name &&
          names.of(pair.after->class_name) == change.method.class_name)
        ranks.try_emplace(pair.after, ranks.size());

  std::unordered_map<const Method*, size_t> unlisted = ranks;
  for (const MethodChange& change : diff.methods) unlisted.erase(change.after);
  for (const MethodPair& pair : pairs)
    if (unlisted.contains(pair.after)) diff.methods.push_back({pair.before, pair.after, pair.code_changed});
  std::ranges::stable_sort(diff.methods, {}, [&](const MethodChange& change) {
    const auto rank = ranks.find(change.after);
    return rank == ranks.end() ? ranks.size() : rank->second;
  });
}

}  // namespace

void add_causes(Diff& diff, const FindingOptions& options) {
  const CauseSide before{*diff.before, options}, after{*diff.after, options};
  DiffCauses causes;
  causes.flags = flag_changes(*diff.before, *diff.after);
  if (before.time && after.time) {
    causes.kinds = time_changes(kind_shares(*before.time), kind_shares(*after.time), *before.time, *after.time);
    // One side would give inlined methods their own time, and the other would give it to their callers.
    if (before.time->samples().detail == after.time->samples().detail)
      causes.methods = time_changes(method_shares(before, *before.time, options.methods),
                                    method_shares(after, *after.time, options.methods), *before.time, *after.time);
  }
  const std::vector<MethodPair> pairs =
      match_methods({before.snapshot, diff.same_process ? nullptr : &before.names, before.methods},
                    {after.snapshot, diff.same_process ? nullptr : &after.names, after.methods});
  compare_inlining(before, after, pairs, options.own, causes);

  const auto findings_only_in = [&](const CauseSide& side, const CauseSide& other) {
    FindingOptions chosen = options;
    chosen.baseline = &other.snapshot;
    // A glob may match on one side alone.
    std::erase_if(chosen.methods, [&](const std::string& glob) {
      return std::ranges::none_of(side.methods, [&](const Method* each) {
        return method_matches(glob, each->class_name, each->name, each->descriptor);
      });
    });
    return side.methods.empty() ? std::vector<Finding>{} : find_problems(side.snapshot, chosen).list;
  };
  causes.new_findings = findings_only_in(after, before);
  causes.gone_findings = findings_only_in(before, after);
  put_causes_first(diff, causes, after.names, pairs);
  diff.causes = std::move(causes);
}

}  // namespace mda::analysis
