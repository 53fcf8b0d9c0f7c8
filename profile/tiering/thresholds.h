// The numbers that policies and the optimizer's questions depend on, each under the name of its flag.
#pragma once

#include <mda/profile/method_data.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace mda::tiering {

using Flags = std::map<std::string, int64_t, std::less<>>;  // as a Snapshot holds them

// Name and default. The first group is HotSpot 17's; the second is mda's own.
// clang-format off
#define MDA_TIERING_FLAGS(X)                                                                                    \
  X(TieredCompilation, 1) X(TieredStopAtLevel, 4) X(UseOnStackReplacement, 1)                                   \
  X(Tier3InvocationThreshold, 200) X(Tier3MinInvocationThreshold, 100) X(Tier3CompileThreshold, 2000)           \
  X(Tier3BackEdgeThreshold, 60000) X(Tier3LoadFeedback, 5) X(Tier3DelayOn, 5) X(Tier3DelayOff, 2)               \
  X(Tier4InvocationThreshold, MaturityThresholds{}.invocation)                                                  \
  X(Tier4MinInvocationThreshold, MaturityThresholds{}.min_invocation)                                           \
  X(Tier4CompileThreshold, MaturityThresholds{}.compile)                                                        \
  X(Tier4BackEdgeThreshold, MaturityThresholds{}.backedge)                                                      \
  X(ProfileMaturityPercentage, MaturityThresholds{}.percentage) X(Tier4LoadFeedback, 3)                         \
  X(Tier0InvokeNotifyFreqLog, 7) X(Tier0BackedgeNotifyFreqLog, 10)                                              \
  X(Tier2InvokeNotifyFreqLog, 11) X(Tier2BackedgeNotifyFreqLog, 14)                                             \
  X(Tier3InvokeNotifyFreqLog, 10) X(Tier3BackedgeNotifyFreqLog, 13)                                             \
  X(IncreaseFirstTierCompileThresholdAt, 50)                                                                    \
  X(PerBytecodeTrapLimit, 4) X(PerMethodTrapLimit, 100) X(PerMethodSpecTrapLimit, 5000)                         \
  X(PerBytecodeRecompilationCutoff, 200) X(PerMethodRecompilationCutoff, 400)                                   \
  X(MaxTrivialSize, 6) X(MaxInlineSize, 35) X(FreqInlineSize, 325) X(InlineFrequencyCount, 100)                 \
  X(MaxInlineLevel, 15) X(MaxRecursiveInlineLevel, 1) X(TypeProfileMajorReceiverPercent, 90)                    \
                                                                                                                \
  X(MinBranchSamples, 40)        /* fewer executions do not show that an arm is never taken */                  \
  X(InlineIrSize, 1500)          /* a callee that compiled to more IR nodes is not inlined */                   \
  X(InlineBudget, 8000)          /* bytes of bytecode inlined into one compilation */                           \
  X(CompileNanos, 20000)         /* cost-benefit: what any optimizing compilation costs, */                     \
  X(CompileNanosPerNode, 1000)   /* what each IR node adds, */                                                  \
  X(SavedPicosPerBlock, 1000)    /* and what optimized code saves on each call, branch or jump that it runs */
// clang-format on

struct Thresholds {
#define MDA_TIERING_FLAG(name, value) uint64_t name = value;
  MDA_TIERING_FLAGS(MDA_TIERING_FLAG)
#undef MDA_TIERING_FLAG

  // A VM's own values. Other flags are ignored, a missing one keeps its default, and -1 means no limit.
  static Thresholds from_flags(const Flags& flags);
  Flags flags() const;

  // Takes "Name=value" in any letter case, or CompileThresholdScaling=factor. Throws UsageError.
  void set(std::string_view assignment);
  // Scales the tier thresholds and notification periods, as -XX:CompileThresholdScaling does. At 0 they are at their
  // lowest, which makes a stress test: HotSpot takes 0 to mean -Xint.
  void scale(double factor);

  MaturityThresholds maturity() const {
    return {Tier4InvocationThreshold, Tier4MinInvocationThreshold, Tier4CompileThreshold, Tier4BackEdgeThreshold,
            ProfileMaturityPercentage};
  }

  static MaturityThresholds maturity_of(const Flags& flags);  // sooner than from_flags(flags).maturity()

  bool operator==(const Thresholds&) const = default;
};

// Of "TypeProfileWidth=N", the one setting that decides the Layout; empty for any other. Throws UsageError.
std::optional<uint8_t> parse_profile_width(std::string_view assignment);

}  // namespace mda::tiering
