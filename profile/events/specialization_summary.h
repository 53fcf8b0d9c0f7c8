// Sums up a specialization profile for each kind of node.
#pragma once

#include <mda/profile/events/records.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace mda {

// How some executions are spread over the nodes that had any.
struct ExecutionSpread {
  uint64_t instances = 0;
  uint64_t executions = 0;
  uint64_t min = 0;
  uint64_t max = 0;
  size_t busiest = 0;  // index of the node that had `max`

  void add(size_t node, uint64_t node_executions);
  double average() const {
    return instances == 0 ? 0 : static_cast<double>(executions) / static_cast<double>(instances);
  }
};

// The executions that share a list of argument types, or whose nodes used the same set of specializations.
struct ExecutionGroup {
  std::vector<std::string> names;
  ExecutionSpread spread;
};

struct SpecializationSummary {
  std::string name;
  ExecutionSpread spread;
  std::vector<ExecutionGroup> types;  // by falling executions
};

struct NodeKindSummary {
  std::string name;
  ExecutionSpread spread;
  std::vector<SpecializationSummary> specializations;  // all that the kind declares, in its order
  std::vector<ExecutionGroup> combinations;            // by falling executions
};

uint64_t total_executions(const SpecializedNode& node);

// One summary for each kind that ran.
std::vector<NodeKindSummary> summarize(const SpecializationProfile& profile);

}  // namespace mda
