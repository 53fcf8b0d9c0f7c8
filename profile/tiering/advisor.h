// The questions that an optimizer asks of a profile before it guesses or inlines.
#pragma once

#include <mda/profile/method_data.h>
#include <mda/profile/tiering/policy.h>
#include <mda/profile/tiering/thresholds.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace mda::tiering {

// Traps for a reason, in normal and OSR code together. Past a full history byte, the overflow is taken to be its own.
uint64_t traps_in_method(const MethodData& profile, DeoptReason reason);
// Has this guess failed here before? True also where the profile cannot rule it out.
bool has_trapped_at(const MethodData& profile, uint32_t bci, DeoptReason reason);
// The limit on a method's traps for one reason.
Condition method_trap_condition(const Thresholds& thresholds, DeoptReason reason, uint64_t traps);

enum class BranchGuess : uint8_t { both_ways, never_taken, always_taken };

enum class Morphism : uint8_t { unknown, monomorphic, bimorphic, megamorphic };

struct TypeGuess {
  Morphism morphism = Morphism::unknown;
  TypeProfile types;    // most frequent first
  uint32_t guards = 0;  // how many of the first rows are worth a guard: 0 to 2
  // The reason to trap with when every guard fails. If empty, the code needs a general path instead.
  std::optional<DeoptReason> on_miss;
};

struct InlineCandidate {
  uint32_t bytecode_size = 0;
  const MethodData* profile = nullptr;  // the callee's, if it has one
  uint64_t calls = 0;                   // from this site
  uint32_t depth = 0;                   // methods inlined around the site
  uint32_t recursion = 0;               // how often the callee is among them and the root
  uint32_t inlined_bytes = 0;           // so far, in this compilation
};

enum class Inlining : uint8_t {
  yes,
  too_deep,
  too_recursive,
  never_called,
  too_large,
  compiled_too_large,
  over_budget,
};
std::string_view name(Inlining answer);

// Answers as C2 does. A Record passed in must be of the profile passed with it.
class Advisor {
 public:
  explicit Advisor(const Thresholds& thresholds = {}) : thresholds_(thresholds) {}

  bool is_mature(const MethodData& profile) const { return profile.is_mature(thresholds_.maturity()); }

  // The limit that the method's traps or recompilations have reached, if this kind of guess is off everywhere in it.
  std::optional<Condition> limit_on_guess(const MethodData& profile, DeoptReason reason) const;
  bool may_guess(const MethodData& profile, DeoptReason reason) const { return !limit_on_guess(profile, reason); }
  // False also if the guess has failed at this bci.
  bool may_guess(const MethodData& profile, uint32_t bci, DeoptReason reason) const {
    return may_guess(profile, reason) && !has_trapped_at(profile, bci, reason);
  }

  // Whether one arm of a branch may become an unstable_if trap.
  BranchGuess branch(const MethodData& profile, const Record& record) const;
  // The same for an arm of a switch, given the arm's count.
  bool never_taken(const MethodData& profile, const Record& record, uint64_t arm_count) const;

  // For a virtual call or a type check.
  TypeGuess types(const MethodData& profile, const Record& record) const;

  Inlining should_inline(const InlineCandidate& callee) const;

 private:
  Thresholds thresholds_;
};

}  // namespace mda::tiering
