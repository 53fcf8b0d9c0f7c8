// How often a method's type checks ran and failed. Their own records do not say, but their neighbours' often do.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace mda::analysis {

struct CheckCounts {
  Record record;
  std::optional<uint64_t> executions;  // of its basic block, so nulls are included
  std::optional<uint64_t> said_no;     // of an instanceof that a branch tests at once; nulls are included

  // The executions that neither a row nor the failures account for: other classes, and nulls.
  std::optional<uint64_t> outside_rows() const;
};

// One for each type check, by rising bci.
std::vector<CheckCounts> check_counts(const Snapshot& snapshot, const Method& method);

}  // namespace mda::analysis
