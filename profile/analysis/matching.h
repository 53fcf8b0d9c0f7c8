// Pairs the methods of two snapshots by name, descriptor and loader.
#pragma once

#include <mda/profile/analysis/identity.h>

#include <span>
#include <vector>

namespace mda::analysis {

struct MatchSide {
  const Snapshot& snapshot;
  const StableNames* names;  // null to keep hidden classes' addresses, which are good within one process
  std::span<const Method* const> methods;
};

struct MethodPair {
  const Method *before, *after;  // either may be null
  bool code_changed = false;
};

// Every method appears once. A method whose loader is unknown fits any loader.
std::vector<MethodPair> match_methods(const MatchSide& before, const MatchSide& after);

}  // namespace mda::analysis
