// Adds up allocations by site and type, and specializations by node and argument classes.
#include <mda/profile/analysis/identity.h>
#include <mda/profile/analysis/merge_parts.h>

namespace mda::analysis {

void EventSums::add(const EventSections& events, const StableNames& names, Weight weight) {
  const auto stable_site = [&](CodeSite site) {
    site.method.class_name = std::string{names.of(site.method.class_name)};
    return site;
  };
  if (events.compiler) (timeline_ ? *timeline_ : timeline_.emplace()).add(*events.compiler, names);
  if (events.allocations) {
    auto& sums = allocations_ ? *allocations_ : allocations_.emplace();
    for (const SiteAllocations& each : events.allocations->sites) {
      const AllocationSite where{stable_site(each.where.site), std::string{names.of(each.where.type)}};
      SiteAllocations& sum = sums.try_emplace(where, SiteAllocations{where, 0, 0, 0}).first->second;
      weight.add(sum.count, each.count);
      weight.add(sum.bytes, each.bytes);
      weight.add(sum.unsized, each.unsized);
    }
  }
  if (!events.specializations) return;
  auto& kinds = nodes_ ? *nodes_ : nodes_.emplace();
  for (const SpecializedNode& node : events.specializations->nodes) {
    const NodeKind& kind = events.specializations->kinds[node.kind];
    Executions& sums = kinds[{kind.name, kind.specializations}][{stable_site(node.site), node.target}];
    for (const SpecializedExecutions& each : node.executions) {
      std::vector<std::string> types;
      types.reserve(each.types.size());
      for (const std::string& type : each.types) types.emplace_back(names.of(type));
      weight.add(sums[{each.specialization, std::move(types)}], each.count);
    }
  }
}

EventSections EventSums::result() const {
  EventSections events;
  if (timeline_) events.compiler = timeline_->result();
  if (allocations_) {
    AllocationProfile& profile = events.allocations.emplace();
    for (const auto& [where, sum] : *allocations_) profile.sites.push_back(sum);
  }
  if (!nodes_) return events;
  SpecializationProfile& profile = events.specializations.emplace();
  for (const auto& [kind, nodes] : *nodes_) {
    for (const auto& [place, sums] : nodes) {
      SpecializedNode node{static_cast<uint32_t>(profile.kinds.size()), place.first, place.second, {}};
      for (const auto& [key, count] : sums) node.executions.push_back({key.first, key.second, count});
      std::stable_sort(node.executions.begin(), node.executions.end(),
                       [](auto& a, auto& b) { return a.count > b.count; });
      profile.nodes.push_back(std::move(node));
    }
    profile.kinds.push_back({kind.first, kind.second});
  }
  return events;
}

}  // namespace mda::analysis
