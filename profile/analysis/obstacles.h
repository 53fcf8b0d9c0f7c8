// What keeps a method from level 4 however much it runs, and the trap limits that bind its compilation. `explain` and
// `findings` both ask here.
#pragma once

#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/tiering/policy.h>

#include <optional>
#include <string>
#include <vector>

namespace mda {

struct Obstacle {
  // The last two stop only loops from being replaced while they run.
  enum class Cause : uint8_t { compiler_off, too_large, excluded, barred, osr_disabled, osr_impossible };

  Cause cause;
  std::string clause, advice;        // "its 9,100 bytes of bytecode are over the limit of 8,000"
  std::optional<uint32_t> bci = {};  // of the busiest loop, if only loops are stopped

  bool stops_calls() const { return cause < Cause::osr_disabled; }
};
std::string_view name(Obstacle::Cause cause);

std::optional<Obstacle> obstacle_to_optimizer(const Snapshot& snapshot, const Method& method,
                                              const tiering::Thresholds& flags);

// C2 adds up the traps of all that it inlines, and from the limit on makes no more guesses of that kind.
struct SummedTrapLimit {
  DeoptReason reason;
  tiering::Condition limit;
};
// Those that the method's level 4 code reaches though the method alone does not.
std::vector<SummedTrapLimit> summed_trap_limits(const Snapshot& snapshot, const CodeIndex& index, const Method& method,
                                                const tiering::Thresholds& flags);

}  // namespace mda
