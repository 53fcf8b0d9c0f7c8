// Allocation statistics, after those of MIT's FLEX/Harpoon compiler: find the sites, number them, count at each.
#pragma once

#include <mda/profile/events/allocation.h>
#include <mda/profile/events/records.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace mda {

// The new, newarray, anewarray and multianewarray instructions of a method, by rising bci. `class_at` names the class
// at a constant-pool index as Java writes it, and `line_at` gives the source line of a bci.
std::vector<AllocationSite> allocation_sites(const MethodRef& method, std::span<const uint8_t> bytecode,
                                             const std::function<std::string(uint16_t)>& class_at,
                                             const std::function<std::optional<uint32_t>(uint32_t)>& line_at);

// Generated code may add to these words directly.
struct AllocationCounter {
  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t unsized = 0;
};

// The counters of one run. Count through `counter`, or attach it as a listener to count the events that name a site.
class AllocationCounts : public AllocationListener {
 public:
  // Lists a site that is known from the code, whether or not it ever runs.
  void declare(const AllocationSite& site) { sites_[site].declared = true; }

  // The counter stays at its address for the life of this object.
  AllocationCounter& counter(const AllocationSite& site) { return sites_[site].counter; }

  // A reallocation counts once, with the bytes that it grew by.
  void on_return_value(const AllocationEvent& event) override;

  // Declared sites are numbered first, by class, method, bci and type. Their ids so depend on the set of methods alone,
  // and not on the order of loading or on which of the other sites ran.
  AllocationProfile profile() const;

 private:
  struct Entry {
    AllocationCounter counter;
    bool declared = false;
  };
  std::map<AllocationSite, Entry> sites_;
};

struct AllocationTotal {
  uint64_t sites = 0;
  uint64_t count = 0;
  std::optional<uint64_t> bytes = 0;  // none if any site's is missing
  uint64_t unsized = 0;

  void add(const SiteAllocations& site);
};

struct TypeAllocations {
  std::string type;
  AllocationTotal total;
};

AllocationTotal total_allocations(const AllocationProfile& profile);

// The types that were allocated, by falling count.
std::vector<TypeAllocations> allocations_by_type(const AllocationProfile& profile);

// The ids of the sites that ran, by falling count.
std::vector<size_t> sites_by_count(const AllocationProfile& profile);

}  // namespace mda
