// Ties each allocation to its site: counts those that generated code does not, and tells listeners of all.
#pragma once

#include <mda/jit/profiling/site_counters.h>
#include <mda/jit/runtime/heap/heap.h>
#include <mda/profile/events/allocation_statistics.h>

namespace mda::jit {

class AllocationTracker final : public HeapObserver {
 public:
  // `listeners` may be null.
  explicit AllocationTracker(AllocationListeners* listeners);

  // What a native allocates goes to the innermost instruction that is running.
  Object* on_allocation(For owner, Klass& klass, size_t bytes, const Allocate& allocate) override;
  // For the slow path of an instruction that does its own counting.
  Object* announce(SiteCounters::Place place, Klass& klass, size_t bytes, const Allocate& allocate);

  // The sites in the bytecode of the program's classes come first, then those in the JDK's, then all others.
  AllocationProfile profile(const SiteCounters& counters) const;
  static uint64_t removed_bytes(const SiteCounters& counters);

 private:
  struct Site {
    AllocationSite name;
    uint64_t objects = 0, bytes = 0;
  };
  Site& site_at(SiteCounters::Place place, const Klass& klass);
  Object* report(const Site& site, size_t bytes, const Allocate& allocate);

  std::optional<AllocationReporter> reporter_;
  std::map<std::pair<SiteCounters::Place, const Klass*>, Site> sites_;  // no method: the VM's own
};

}  // namespace mda::jit
