// Why a method is at its tier: a policy's decision on a snapshot, and the guesses that the method's traps forbid.
#pragma once

#include <mda/profile/analysis/obstacles.h>
#include <mda/profile/tiering/policy.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace mda {

struct ForbiddenGuess {
  std::string_view reason;      // the trap that the guess would risk; points into the snapshot's Layout
  std::optional<uint32_t> bci;  // empty if it is forbidden throughout the method
  bool certain = true;          // false where the site's trap state could stand for another reason
  std::optional<tiering::Condition> limit = std::nullopt;  // what forbids it throughout the method
};

struct Explanation {
  // What the policy would answer now, with idle compilers. Empty if the source lacks the level or the counters.
  std::optional<tiering::Decision> on_call, on_loop;
  // The tests for the next level. At level 4, they are those that lead there from level 3.
  std::vector<tiering::Route> call_routes, loop_routes;
  std::optional<bool> mature;
  std::vector<tiering::Route> maturity_routes;
  bool barred = false;
  std::optional<Obstacle> obstacle;         // which the decisions above allow for
  std::vector<tiering::Condition> cutoffs;  // each bars the method once it holds
  std::vector<ForbiddenGuess> forbidden;
};

// The policy of the snapshot's VM, with its thresholds. HotSpot's stands in for one that mda does not have.
std::unique_ptr<tiering::Policy> policy_of(const Snapshot& snapshot);

Explanation explain(const Snapshot& snapshot, const Method& method, const tiering::Policy& policy);
// The same, for many methods of one snapshot.
Explanation explain(const Snapshot& snapshot, const CodeIndex& code, const Method& method,
                    const tiering::Policy& policy);

// What an optimizer assumes where it risks this trap: "a branch is never taken".
std::string_view guess_behind(std::string_view reason);

}  // namespace mda
