// Why one snapshot may be slower than another: its flags, where time moved, inlining, and findings.
#pragma once

#include <mda/profile/analysis/findings.h>

namespace mda::analysis {

struct FlagChange {
  std::string name;
  int64_t before, after;
};

// A share that moved by a point or more, and by more than chance explains.
struct TimeChange {
  SampledMethod method;  // a kind of code has only a name, such as level_4
  double before = 0, after = 0;
};

// A site that one side's optimized code inlines, and the other's calls.
struct InliningChange {
  const Method* method;  // on the side that calls
  uint32_t bci;
  std::string target, reason;
  std::optional<double> cpu_share;
};

// A list is empty where either side lacks what it needs.
struct DiffCauses {
  std::vector<FlagChange> flags;  // of those that both VMs have
  // What rose most comes first, then what fell most. The user's methods count with what they call in libraries.
  std::optional<std::vector<TimeChange>> kinds, methods;
  std::optional<std::vector<InliningChange>> inlining_lost, inlining_gained;  // with samples, only at hot sites
  std::vector<Finding> new_findings, gone_findings;
};

struct Diff;
// Sets Diff::causes, and puts the methods that they name first.
void add_causes(Diff& diff, const FindingOptions& options = {});

}  // namespace mda::analysis
