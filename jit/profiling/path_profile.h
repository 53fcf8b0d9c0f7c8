// The classes that a megamorphic call sees on one path of inlined calls. An MDO mixes all callers and names only the
// first classes to come, so hot and optimized code sample such calls, and are compiled again for what they find.
#pragma once

#include <mda/jit/runtime/objects/klass.h>
#include <mda/profile/record.h>

#include <atomic>

namespace mda::jit {

// Names a call and those that it is inlined into, innermost first. Two paths with one key merely share their samples.
struct PathKey {
  void add(const JavaMethod& method, uint32_t bci) {
    hash = (hash ^ reinterpret_cast<uintptr_t>(&method) ^ uint64_t{bci} << 32) * 0x9e3779b97f4a7c15;
  }
  uint64_t hash = 0;
};

// It needs the VM's lock.
class PathProfile {
 public:
  static constexpr uint32_t most_tested = 4, fewest_samples = 16, enough_samples = 128;

  void note(const Klass& klass);
  uint32_t samples() const { return samples_; }
  bool is_usable() const { return samples_ >= fewest_samples / 2; }
  bool is_settled() const { return samples_ >= enough_samples; }
  bool has_one_class() const { return rows_[0].count == samples_ && !has_missed_; }
  bool is_mixed() const;
  uint64_t count_of(uint64_t klass) const;
  // Those that repay a test, most frequent first. The rest are `other`.
  TypeProfile common_classes() const;

  // Code that relied on one class has met another, so sampling starts again.
  void note_miss() { *this = {}, has_missed_ = true; }
  bool has_missed() const { return has_missed_; }

 private:
  std::array<Receiver, 2 * most_tested> rows_{};  // by falling count
  uint32_t samples_ = 0;
  bool has_missed_ = false;
};

// One sampled call in one piece of code.
struct Sampler {
  // Takes a sample, and says whether the code would now be compiled otherwise, if only without this.
  bool outdates_code(const Klass& klass);

  PathProfile* path;
  uint64_t* calls;                                       // among the Counters
  std::array<uint32_t, PathProfile::most_tested> known;  // the classes that the compiler took for common
  bool may_guess;
  uint32_t next_review;  // in samples of the path
  std::atomic<bool> is_done;
};

}  // namespace mda::jit
