// The profile of an earlier run, on mdarun or HotSpot. It says what to compile early and what to guess, and every guess
// keeps its guard, so a wrong one costs only time. It never enters this run's MDOs.
#pragma once

#include <mda/jit/profiling/guess.h>
#include <mda/jit/runtime/objects/klass.h>
#include <mda/profile/method_data_writer.h>
#include <mda/profile/snapshot/snapshot.h>
#include <mda/profile/tiering/policy.h>

#include <memory>
#include <unordered_map>

namespace mda::jit {

class Classes;

// One method's.
class TrainedProfile {
 public:
  TrainedProfile(const Snapshot& snapshot, const Method& method, const MethodData& own, const tiering::Policy& policy);

  // Makes sum() that of the training and `own`.
  void add_to(const MethodData& own, Classes& classes, ClassLoader* loader);
  const MethodData& sum() const { return sum_; }
  // Whether `own` has run each call and type check that code of this kind should not be without.
  bool is_covered_by(const MethodData& own, CodeKind kind) const;

  bool is_hot = false, has_hot_loop = false;

 private:
  template <class Visit>
  void for_each_pair(const MethodData& own, Visit&& visit) const;
  uint64_t weighted(uint64_t count) const;
  void add_classes(const Record& sum, const Record& trained, Classes& classes, ClassLoader* loader);

  const Snapshot& snapshot_;
  const MethodData data_;
  const uint64_t invocations_, backedges_;
  std::vector<uint8_t> sum_bytes_;
  MethodDataWriter sum_;
};

class Training {
 public:
  explicit Training(const Snapshot& snapshot);

  // Null if the training did not run the method, or ran other bytecode.
  std::unique_ptr<TrainedProfile> profile_of(const JavaMethod& method, const MethodData& own,
                                             const tiering::Policy& policy) const;

 private:
  const Snapshot& snapshot_;
  std::unordered_map<std::string_view, std::vector<const Method*>> by_class_;  // the hottest first
};

}  // namespace mda::jit
