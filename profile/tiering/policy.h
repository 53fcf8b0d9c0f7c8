// The tier-up policy interface: a method's profile, counters, level and the compilers' load in; a decision and its
// reasons out. Levels are HotSpot's: 0 interpreted, 1 unprofiled, 2 counted, 3 profiled, 4 optimized.
#pragma once

#include <mda/profile/method_data.h>
#include <mda/profile/tiering/thresholds.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace mda {
class MethodDataWriter;
class SharedMethodData;
}  // namespace mda

namespace mda::tiering {

inline constexpr uint32_t interpreted = 0, unprofiled = 1, counted_only = 2, profiled = 3, optimized = 4;

// Which counter reached its notification. After a loop's, a higher level means on-stack replacement; HotSpot then also
// asks as for a call, so that the next call starts in better code.
enum class Trigger : uint8_t { call, loop };

struct CompilerQueue {
  uint32_t length = 0;
  uint32_t threads = 1;
};

struct MethodState {
  const MethodData* profile = nullptr;  // may be null below level 3
  uint32_t level = interpreted;         // of the code that is running
  // The method's totals, which decide below level 3. From there on the profile's own counters do.
  uint64_t invocations = 0, backedges = 0;
  uint32_t bytecode_size = 0;
  uint32_t osr_level = interpreted;  // the highest level of the method's OSR code
  bool barred = false;               // a TrapDecision or a failed compilation barred it from level 4
  bool trivial = false;              // an accessor or a constant, which no optimizer improves
  bool nothing_to_profile = false;   // it has no branch, call or type check
  CompilerQueue baseline_queue = {}, optimizer_queue = {};
  double code_cache_used = 0;  // 0 to 1
  bool wants_routes = false;   // fill in Decision::routes; without them, deciding allocates nothing
};

// `value` must reach `threshold`, which is the flag's value after scaling. The views are of string literals.
struct Condition {
  std::string_view flag;
  std::string_view quantity;  // "invocations"
  uint64_t value = 0;
  uint64_t threshold = 0;

  bool holds() const { return value >= threshold; }
  uint64_t remaining() const { return holds() ? 0 : threshold - value; }
};

// One way to earn a level. All its conditions must hold.
struct Route {
  uint32_t level = 0;
  std::vector<Condition> conditions;

  bool passes() const;
};

enum class Why : uint8_t {
  not_hot,
  hot,
  optimizer_busy,
  loop_compiled,
  nothing_to_profile,
  trivial,
  barred,
  level_limit,
  osr_disabled,
  final_level,
};
std::string_view name(Why why);
std::string_view describe(Why why);  // a clause for a report

struct Decision {
  uint32_t level = 0;  // the level to compile at; the present one means stay
  Why why = Why::not_hot;
  std::vector<Route> routes = {};  // those that were tried, if MethodState::wants_routes
};

// What the compiler asked for when it placed a trap, under HotSpot's names.
enum class TrapAction : uint8_t {
  none,                // keep the code
  maybe_recompile,     // keep it until the site or the method has trapped too often
  reinterpret,         // drop it, and profile again before the next compilation
  make_not_entrant,    // drop it
  make_not_compilable  // drop it for good
};
std::string_view name(TrapAction action);
// What C2 asks for: reinterpret for a branch that was never taken, and maybe_recompile for a failed check.
TrapAction usual_action(DeoptReason reason);

struct Trap {
  uint32_t bci = 0;
  DeoptReason reason = DeoptReason::none;
  TrapAction action = TrapAction::maybe_recompile;
  bool osr = false;
  bool code_is_valid = true;  // false in a frame that is still running code which was dropped earlier
};

struct TrapDecision {
  bool invalidate = false;
  bool reprofile = false;                         // level 4 must be earned again
  bool repeated = false;                          // this site has caused a recompilation before
  bool bar = false;                               // never compile the root at level 4 again
  std::optional<Condition> limit = std::nullopt;  // the limit that decided, if one did
};

// A policy holds no state of any method, so one serves them all, from any thread.
class Policy {
 public:
  explicit Policy(const Thresholds& thresholds = {}) : thresholds_(thresholds) {}
  virtual ~Policy() = default;

  virtual std::string_view name() const = 0;
  virtual Decision decide(const MethodState& method, Trigger trigger) const = 0;

  // Code at `level` asks each time that its counter reaches a multiple of this power of two. 0 means never.
  virtual uint64_t notification_period(uint32_t level, Trigger trigger) const;

  // Asked before the trap is recorded. `site` is the profile of the method that holds the bci, and `root` that of the
  // method that was compiled. The default is HotSpot's rule.
  virtual TrapDecision judge_trap(const MethodData& site, const MethodData& root, const Trap& trap) const;

  // What a snapshot should hold as its flags, beside name() as its policy, so that `mdadump explain` can repeat the
  // decisions.
  virtual Flags flags() const { return thresholds_.flags(); }

  const Thresholds& thresholds() const { return thresholds_; }
  // The profile's own counts of recompilations against their cut-offs. The method is barred once one holds.
  std::vector<Condition> cutoffs(const MethodData& profile) const;
  bool is_barred(const MethodData& profile) const;

 private:
  Thresholds thresholds_;
};

// Asks the policy about a trap, and writes all that follows from it into the profiles: history, trap state, counts of
// recompilations and start values. What is left to the VM is to drop the code, and to remember a bar.
TrapDecision handle_trap(const Policy& policy, MethodDataWriter& site, MethodDataWriter& root, const Trap& trap);
TrapDecision handle_trap(const Policy& policy, SharedMethodData& site, SharedMethodData& root, const Trap& trap);

}  // namespace mda::tiering
