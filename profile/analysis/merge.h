// Adds snapshots up, so that a fleet can be read as one profile.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <cstdint>
#include <memory>

namespace mda::analysis {

// Keeps only the sums, so memory follows the result and not the number of inputs. The inputs may be of any VMs and
// layouts, and neither their order nor their grouping into earlier sums changes the result.
class Merger {
 public:
  Merger();
  ~Merger();

  // Each count is multiplied by `weight` and rounded, but never to 0. Throws UsageError unless the weight is above 0.
  void add(const Snapshot& snapshot, double weight = 1);
  Snapshot result() const;

 private:
  struct Sums;
  std::unique_ptr<Sums> sums_;
};

// How many VMs' counts a snapshot holds, by weight: 1 unless it was merged.
uint64_t merged_vms(const Snapshot& snapshot);

}  // namespace mda::analysis
