// Sums a snapshot's CPU samples by method, by call site and by kind of code. All figures are numbers of samples.
#pragma once

#include <mda/profile/snapshot/own_code.h>
#include <mda/profile/snapshot/snapshot.h>

#include <span>
#include <unordered_map>
#include <vector>

namespace mda::analysis {

struct MethodTime {
  const SampledMethod* method = nullptr;
  const Method* profile = nullptr;  // null if it has none, or if the samples do not say which overload it is
  uint64_t self = 0;                // with the dispatch of its calls
  uint64_t total = 0;               // with all that it calls; a recursive method counts once in a stack
  uint64_t dispatch = 0;
  uint64_t with_libraries = 0;        // the user's code only: self, and what it calls until the next method of theirs
  std::optional<uint8_t> level = {};  // at which most of its self time was spent, else most of its total
};

struct TimeShare {
  std::string_view name;  // interpreter, level_1 to level_4, or a Work's
  uint64_t samples;
};
std::string_view share_name(const CpuSamples& samples, const SampleNode& node);

class CpuTime {
 public:
  explicit CpuTime(const Snapshot& snapshot, const OwnCode& own = {});  // which must have samples, and outlive this

  const CpuSamples& samples() const { return samples_; }
  uint64_t total() const { return total_; }
  double share(uint64_t samples) const;                             // from 0 to 1
  uint64_t rootless() const { return rootless_; }                   // whose outer frames are unknown
  std::vector<TimeShare> shares() const;                            // by what the innermost frame was, largest first
  std::span<const MethodTime> methods() const { return methods_; }  // as in CpuSamples::methods
  // The methods that match, by falling self time and then total. Throws Error if a glob matches nothing.
  std::vector<const MethodTime*> ranked(std::span<const std::string> globs = {}) const;
  const MethodTime* of(const Method& method) const;                   // null if it was never seen
  void put_hottest_first(std::vector<const Method*>& methods) const;  // by self time, then total; else as they are

  // For walks from a method to its callers or callees. A method with overloads has the nodes that may be any of them.
  std::vector<uint32_t> nodes_of(const Method& method) const;
  std::span<const uint32_t> callees_of(uint32_t node) const { return callees_[node]; }
  uint64_t total_at(uint32_t node) const { return totals_[node]; }
  uint64_t self_with_inlined(uint32_t node) const { return with_inlined_[node]; }

 private:
  void match_profiles(const Snapshot& snapshot);
  void add_self_times(const OwnCode& own);
  void add_totals();

  const Snapshot& snapshot_;
  const CpuSamples& samples_;
  uint64_t total_, rootless_ = 0;
  std::vector<uint64_t> totals_, with_inlined_;
  std::vector<MethodTime> methods_;
  std::vector<std::vector<uint32_t>> nodes_, callees_;  // by method, and by node
  std::unordered_multimap<const Method*, uint32_t> sampled_;
};

// The self time of a node's method goes to its caller.
bool is_callers_time(const CpuSamples& samples, const SampleNode& node);

}  // namespace mda::analysis
