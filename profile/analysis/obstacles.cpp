// Looks at the method's size, the VM's marks on it, and the state of the compilers.
#include <fmt/core.h>
#include <mda/profile/analysis/obstacles.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/support/text.h>
#include <mda/profile/tiering/advisor.h>
#include <mda/profile/traps.h>

#include <map>

namespace mda {
namespace {

constexpr uint64_t huge_method_limit = 8000;  // HotSpot's HugeMethodLimit

std::optional<uint32_t> busiest_loop(const Method& method, const MethodData& mdo) {
  std::optional<uint32_t> head;
  uint64_t most = 0;
  for (const Record& record : mdo.records()) {
    if ((record.kind() != Kind::jump && record.kind() != Kind::branch) || record.taken() <= most) continue;
    const std::optional<Instruction> jump = instruction_at(method, record.bci());
    if (!jump || opcode_info(jump->opcode).record != record.kind() || jump->target() > record.bci()) continue;
    head = jump->target();
    most = record.taken();
  }
  return head;
}

}  // namespace

std::string_view name(Obstacle::Cause cause) {
  constexpr std::string_view names[] = {"compiler_off", "too_large",    "excluded",
                                        "barred",       "osr_disabled", "osr_impossible"};
  return names[static_cast<size_t>(cause)];
}

std::optional<Obstacle> obstacle_to_optimizer(const Snapshot& snapshot, const Method& method,
                                              const tiering::Thresholds& flags) {
  using enum Obstacle::Cause;
  if (method.level != tiering::optimized) {
    if (method.level == tiering::interpreted && method.bytecode.size() > huge_method_limit &&
        snapshot.flag("DontCompileHugeMethods") != 0)
      return Obstacle{too_large,
                      fmt::format("its {} bytes of bytecode are over the limit of {}", grouped(method.bytecode.size()),
                                  grouped(huge_method_limit)),
                      "Split it into smaller methods, or run with -XX:-DontCompileHugeMethods."};
    if (snapshot.health.compiler_enabled == false) return Obstacle{compiler_off, "the VM's compiler is off", ""};
    // Where the source does not say, a method that is still interpreted is taken to be barred from the baseline too.
    if (method.barred_from_optimizer == true &&
        method.barred_from_baseline.value_or(method.level == tiering::interpreted))
      return Obstacle{excluded, "the VM has barred it from both compilers",
                      "Look for a CompileCommand that excludes it, or a compileonly that leaves it out."};
    if (method.barred_from_optimizer == true)
      return Obstacle{barred, "the VM has barred it from the optimizer",
                      "Look for a CompileCommand that excludes it, or for a failed compilation in the VM's log."};
  }
  if (method.osr_level == tiering::optimized || (flags.UseOnStackReplacement != 0 && method.barred_from_osr != true))
    return std::nullopt;
  const std::optional<uint32_t> loop = busiest_loop(method, snapshot.data(method));
  if (flags.UseOnStackReplacement == 0)
    return Obstacle{osr_disabled, "UseOnStackReplacement is off, so a loop stays in the code in which it began",
                    "Turn that flag on, or move the loop's body into a method of its own.", loop};
  return Obstacle{osr_impossible,
                  "the VM tried to replace its running loop on the stack (OSR) and gave up, as it does when a loop "
                  "begins with values on the operand stack",
                  "Move the loop into a method of its own, or out of the expression that it is in, such as a switch "
                  "expression used as an argument.",
                  loop};
}

std::vector<SummedTrapLimit> summed_trap_limits(const Snapshot& snapshot, const CodeIndex& index, const Method& method,
                                                const tiering::Thresholds& flags) {
  if (!snapshot.layout.history_has_exceptions) return {};  // the rule is HotSpot's
  std::map<DeoptReason, uint64_t> most;
  for (const CompiledMethod* code : index.compilations_of(method)) {
    if (code->level != tiering::optimized || !code->in_use) continue;
    std::map<DeoptReason, uint64_t> sums;
    for (uint32_t scope = 0; scope < code->scopes.size(); ++scope) {
      const Method* inlined = index.profile_in(*code, scope);
      if (!inlined) continue;
      const MethodData mdo = snapshot.compiler_data(*inlined);
      for (const TrapCount& trap : trap_counts(mdo))
        if (const std::optional<DeoptReason> reason = parse_deopt_reason(trap.reason); reason && !trap.osr)
          sums[*reason] += tiering::traps_in_method(mdo, *reason);
    }
    for (const auto& [reason, sum] : sums) most[reason] = std::max(most[reason], sum);
  }
  std::vector<SummedTrapLimit> reached;
  for (const auto& [reason, sum] : most) {
    tiering::Condition limit = tiering::method_trap_condition(flags, reason, sum);
    limit.quantity = "traps in it and what it inlined";
    if (limit.holds() && tiering::traps_in_method(snapshot.compiler_data(method), reason) < limit.threshold)
      reached.push_back({reason, limit});
  }
  return reached;
}

}  // namespace mda
