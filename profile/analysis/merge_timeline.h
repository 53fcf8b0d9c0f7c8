// The compiler events of many VMs on one timeline, by the wall clock.
#pragma once

#include <mda/profile/events/records.h>

#include <cstdint>
#include <set>

namespace mda::analysis {

class StableNames;

// Neither the order nor the grouping of the inputs changes the result. Past its capacity it keeps the compilations that
// failed or trapped, and then the earliest.
class MergedTimeline {
 public:
  static constexpr size_t default_capacity = 100'000;  // compilations
  explicit MergedTimeline(size_t capacity = default_capacity) : capacity_(capacity) {}

  void add(const CompilerEvents& events, const StableNames& names);
  CompilerEvents result() const;  // with new compile ids

 private:
  // A compilation and what befell it, with times since 1970 and no ids. The compilation itself may be unknown.
  struct Story {
    std::optional<Compilation> compilation = {};
    std::vector<CompilationFailure> failures = {};
    std::vector<Deoptimization> deoptimizations = {};
    bool has_id = true;  // false for deoptimizations of unknown code

    uint64_t time_ns() const;
    bool is_quiet() const { return failures.empty() && deoptimizations.empty(); }
    std::string text() const;
    bool operator<(const Story& other) const;  // more worth keeping
  };

  void keep(Story story);

  size_t capacity_;
  std::multiset<Story> stories_;
  uint64_t start_epoch_ns_ = UINT64_MAX, dropped_ = 0;
};

}  // namespace mda::analysis
