// Which guesses a compilation may make. Level 4 asks the tiering library, and pays for a wrong guess with a
// deoptimization. Hot baseline code leaves out only what the profile shows never to have run: should it run after
// all, first-compiled code takes over and counts it, so the next compilation includes it.
#pragma once

#include <mda/jit/profiling/method_profile.h>
#include <mda/profile/tiering/advisor.h>

namespace mda::jit {

class Speculation {
 public:
  Speculation(CodeKind kind, const tiering::Thresholds& thresholds, const MethodProfile* root)
      : kind_(kind),
        advisor_(thresholds),
        min_samples_(thresholds.MinBranchSamples),
        trivial_size_(thresholds.MaxTrivialSize),
        root_(root) {}

  bool allows(const MethodProfile& profile, uint32_t bci, Guess guess) const;
  // Whether the arms of a branch or switch that have never been taken may be left out.
  bool may_prune(const MethodProfile& profile, const Record& record) const;

  struct Classes {
    TypeProfile types;
    uint32_t tested = 0;          // how many of the first rows to test for
    Guess on_miss = Guess::none;  // none: other classes need a general path

    // Counting code tests for its rows as well as for what the samples show.
    bool may_sample() const {
      return (types.other.value_or(0) != 0 || types.bound != 0) &&
             types.size + PathProfile::most_tested <= max_profile_width;
    }
  };
  // Counting code can name only the classes, and the nulls, that this run's MDO has.
  Record types_at(const MethodProfile& profile, uint32_t bci) const {
    return kind_ == CodeKind::optimized ? profile.guide_at(bci) : profile.record(bci);
  }
  Classes classes(const MethodProfile& profile, const Record& record) const;

  // Whether this run has been where the method's training often was. The profile must have been refreshed.
  bool is_ready(const MethodProfile& profile) const {
    return !profile.trained || advisor_.is_mature(profile.data) || profile.trained->is_covered_by(profile.data, kind_);
  }

  bool is_trivial(const JavaMethod& method) const { return method.code.bytes.size() <= trivial_size_; }
  tiering::Inlining should_inline(const tiering::InlineCandidate& callee) const {
    return advisor_.should_inline(callee);
  }

 private:
  bool trusts(const MethodProfile& profile, const Record& record, Guess guess) const;

  CodeKind kind_;
  tiering::Advisor advisor_;
  uint64_t min_samples_, trivial_size_;
  const MethodProfile* root_;
};

}  // namespace mda::jit
