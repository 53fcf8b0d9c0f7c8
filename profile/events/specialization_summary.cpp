// Groups a profile's executions by kind of node, specialization, argument types and combination.
#include <mda/layout/cells.h>
#include <mda/profile/events/specialization_summary.h>

#include <algorithm>
#include <map>

namespace mda {
namespace {

using SpreadByNames = std::map<std::vector<std::string>, ExecutionSpread>;

std::vector<ExecutionGroup> groups_by_executions(const SpreadByNames& spreads) {
  std::vector<ExecutionGroup> groups;
  groups.reserve(spreads.size());
  for (const auto& [names, spread] : spreads) groups.push_back({names, spread});
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.spread.executions > b.spread.executions; });
  return groups;
}

struct KindTally {
  struct Specialization {
    ExecutionSpread spread;
    SpreadByNames types;
  };
  ExecutionSpread spread;
  std::vector<Specialization> specializations;
  SpreadByNames combinations;

  void add(size_t index, const SpecializedNode& node, const NodeKind& kind) {
    specializations.resize(kind.specializations.size());
    std::map<uint32_t, uint64_t> used;
    for (const auto& [specialization, types, count] : node.executions) {
      used[specialization] += count;
      specializations[specialization].types[types].add(index, count);
    }
    std::vector<std::string> combination;
    for (const auto& [specialization, count] : used) {
      specializations[specialization].spread.add(index, count);
      combination.push_back(kind.specializations[specialization]);
    }
    const uint64_t total = total_executions(node);
    spread.add(index, total);
    combinations[combination].add(index, total);
  }
};

}  // namespace

void ExecutionSpread::add(size_t node, uint64_t node_executions) {
  min = instances == 0 ? node_executions : std::min(min, node_executions);
  if (instances == 0 || node_executions > max) {
    max = node_executions;
    busiest = node;
  }
  ++instances;
  executions = saturating_add(executions, node_executions);
}

uint64_t total_executions(const SpecializedNode& node) {
  uint64_t total = 0;
  for (const SpecializedExecutions& each : node.executions) total = saturating_add(total, each.count);
  return total;
}

std::vector<NodeKindSummary> summarize(const SpecializationProfile& profile) {
  std::vector<KindTally> tallies(profile.kinds.size());
  for (size_t i = 0; i < profile.nodes.size(); ++i) {
    const SpecializedNode& node = profile.nodes[i];
    if (!node.executions.empty()) tallies[node.kind].add(i, node, profile.kinds[node.kind]);
  }

  std::vector<NodeKindSummary> summaries;
  for (size_t k = 0; k < tallies.size(); ++k) {
    const KindTally& tally = tallies[k];
    if (tally.spread.instances == 0) continue;
    NodeKindSummary summary{profile.kinds[k].name, tally.spread, {}, groups_by_executions(tally.combinations)};
    for (size_t s = 0; s < tally.specializations.size(); ++s) {
      const auto& [spread, types] = tally.specializations[s];
      summary.specializations.push_back({profile.kinds[k].specializations[s], spread, groups_by_executions(types)});
    }
    summaries.push_back(std::move(summary));
  }
  return summaries;
}

}  // namespace mda
