// Takes the earlier snapshot's counts from the later one's.
#include <fmt/core.h>
#include <mda/profile/analysis/diff.h>
#include <mda/profile/analysis/interval.h>
#include <mda/profile/analysis/matching.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/snapshot/selection.h>

namespace mda::analysis {
namespace {

class Interval {
 public:
  // Returns whether anything is left.
  bool from_method(Method& method, const Method& earlier, const Layout& layout) {
    less.gained = false;
    const MethodData then{earlier.mdo, layout};
    MethodDataWriter mdo{method.mdo, layout};

    const bool overflowed = mdo.invocations_overflowed() || mdo.backedges_overflowed();
    method.invocations = overflowed ? std::nullopt : growth(earlier.invocations, method.invocations);
    method.backedges = overflowed ? std::nullopt : growth(earlier.backedges, method.backedges);
    mdo.subtract(then, less);
    mdo.set_start_values(0, 0);
    method.mdo_with_training.reset();
    return less.gained;
  }

  void from_events(EventSections& events, const EventSections& earlier) {
    if (events.allocations && earlier.allocations) from_allocations(*events.allocations, *earlier.allocations);
    if (events.specializations && earlier.specializations)
      from_nodes(*events.specializations, *earlier.specializations);
    if (!events.compiler || !earlier.compiler) return;
    const auto drop_first = [](auto& all, const auto& first) {
      all.erase(all.begin(), all.begin() + std::min(std::ssize(all), std::ssize(first)));
    };
    drop_first(events.compiler->compilations, earlier.compiler->compilations);
    drop_first(events.compiler->failures, earlier.compiler->failures);
    drop_first(events.compiler->deoptimizations, earlier.compiler->deoptimizations);
  }

  Subtraction less;

 private:
  void from_allocations(AllocationProfile& profile, const AllocationProfile& earlier) {
    std::map<AllocationSite, const SiteAllocations*> then;
    for (const SiteAllocations& site : earlier.sites) then.emplace(site.where, &site);
    for (SiteAllocations& site : profile.sites)
      if (const SiteAllocations* before = then[site.where])
        site = {site.where, less(site.count, before->count), growth(before->bytes, site.bytes),
                less(site.unsized, before->unsized)};
  }

  void from_nodes(SpecializationProfile& profile, const SpecializationProfile& earlier) {
    std::map<std::tuple<CodeSite, uint32_t, std::vector<std::string>>, uint64_t> then;
    for (const SpecializedNode& node : earlier.nodes)
      for (const SpecializedExecutions& each : node.executions)
        then[{node.site, each.specialization, each.types}] += each.count;
    for (SpecializedNode& node : profile.nodes) {
      for (SpecializedExecutions& each : node.executions)
        each.count = less(each.count, then[{node.site, each.specialization, each.types}]);
      std::erase_if(node.executions, [](const SpecializedExecutions& each) { return each.count == 0; });
      std::ranges::stable_sort(node.executions, std::greater{}, &SpecializedExecutions::count);
    }
  }
};

}  // namespace

Snapshot counted_between(const Snapshot& a, const Snapshot& b) {
  if (!is_same_process(a, b) || a.layout != b.layout)
    throw UsageError("the counts between two snapshots can be saved only if they are of one process");
  const int64_t interval_ms = time_between_ms(a, b).value_or(0);
  const Snapshot &before = interval_ms < 0 ? b : a, &after = interval_ms < 0 ? a : b;

  Snapshot between = after;
  between.methods.clear();
  Interval subtraction;
  const auto earlier = select_methods(before, {}), later = select_methods(after, {});
  for (const MethodPair& pair : match_methods({before, nullptr, earlier}, {after, nullptr, later})) {
    if (pair.after == nullptr) continue;
    Method method = *pair.after;
    method.recent = {};
    const bool is_new = pair.before == nullptr || pair.code_changed || pair.before->mdo.size() != method.mdo.size();
    if (is_new || subtraction.from_method(method, *pair.before, between.layout))
      between.methods.push_back(std::move(method));
  }
  subtraction.from_events(between.events, before.events);
  // It is no moment of that process, and what was observed belongs to another span of time.
  between.process = {.pid = {}, .started_ms = {}, .command = after.process.command};
  between.activity.reset();
  between.samples.reset();
  between.notes.push_back(
      fmt::format("The counts are those of {:.1f} s. Levels, code and flags are as at the end of it.",
                  static_cast<double>(std::abs(interval_ms)) / 1000));
  if (subtraction.less.fallen != 0)
    between.notes.push_back(
        fmt::format("Counts that fell in that time are shown as 0: {} of them.", subtraction.less.fallen));
  return between;
}

}  // namespace mda::analysis
