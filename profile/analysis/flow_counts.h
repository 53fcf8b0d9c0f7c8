// How often each of a method's instructions ran, going by its invocations and branches alone.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace mda::analysis {

// Estimates: exceptions and races are not accounted for.
class FlowCounts {
 public:
  FlowCounts(const Snapshot& snapshot, const Method& method);

  uint64_t at(uint32_t bci) const { return bci < counts_.size() ? counts_[bci] : 0; }
  double bytes_run() const { return bytes_run_; }  // of bytecode, in all

  // Where C1 knows a receiver's class and finds the rows full of others, it counts the call nowhere.
  // Empty unless there is a clear shortfall.
  std::optional<uint64_t> dropped_calls(const Record& call) const;

 private:
  std::vector<uint64_t> counts_;  // by bci
  double bytes_run_ = 0;
  bool may_drop_calls_;
};

}  // namespace mda::analysis
