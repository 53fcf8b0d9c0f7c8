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
      : kind_(kind), advisor_(thresholds), min_samples_(thresholds.MinBranchSamples), root_(root) {}

  bool allows(const MethodProfile& profile, uint32_t bci, Guess guess) const;
  // For an arm of a branch or switch.
  bool never_taken(const MethodProfile& profile, const Record& record, uint64_t arm_count) const;

  struct Classes {
    TypeProfile types;
    uint32_t tested = 0;          // how many of the first rows to test for
    Guess on_miss = Guess::none;  // none: other classes need a general path
  };
  Classes classes(const MethodProfile& profile, const Record& record) const;

  tiering::Inlining should_inline(const tiering::InlineCandidate& callee) const {
    return advisor_.should_inline(callee);
  }

 private:
  bool trusts(const MethodProfile& profile, const Record& record, Guess guess) const;

  CodeKind kind_;
  tiering::Advisor advisor_;
  uint64_t min_samples_;
  const MethodProfile* root_;
};

}  // namespace mda::jit
