// One walk over the bytecode, which carries the count of the present basic block.
#include <mda/layout/bytecode.h>
#include <mda/profile/analysis/check_counts.h>

namespace mda::analysis {
namespace {

std::vector<bool> jump_targets(std::span<const uint8_t> code) {
  std::vector<bool> is_target(code.size());
  const auto mark = [&](uint32_t bci) {
    if (bci < code.size()) is_target[bci] = true;
  };
  for (const Instruction& instruction : Instructions{code}) for_each_target(instruction, mark);
  return is_target;
}

}  // namespace

std::optional<uint64_t> CheckCounts::outside_rows() const {
  if (!executions) return std::nullopt;
  const uint64_t explained = saturating_add(record.type_profile().recorded, record.failed_checks().value_or(0));
  return saturating_sub(*executions, explained);
}

std::vector<CheckCounts> check_counts(const Snapshot& snapshot, const Method& method) {
  const MethodData mdo = snapshot.data(method);
  const std::vector<bool> is_target = jump_targets(method.bytecode);
  std::vector<CheckCounts> checks;
  size_t first_waiting = 0;  // from here on, the checks are of this block and lack a count
  std::optional<uint64_t> block = mdo.counters_overflowed() ? std::nullopt : mdo.invocations();
  const auto end_block = [&] {
    block.reset();
    first_waiting = checks.size();
  };

  Instructions code{method.bytecode};
  Opcode previous = Opcode::nop;
  for (const Record& record : mdo.records()) {
    for (; code != code.end() && (*code).bci < record.bci(); ++code) {
      previous = (*code).opcode;
      if (is_target[(*code).bci] || !falls_through(previous)) end_block();
    }
    const bool joins = code == code.end() || (*code).bci != record.bci() || is_target[record.bci()];
    if (joins) end_block();
    if (record.kind() == Kind::type_check) {
      checks.push_back({record, block, std::nullopt});
      if (block) first_waiting = checks.size();
    } else if (const std::optional<uint64_t> count = record.execution_count(); count && *count != 0) {
      // C1 leaves some calls uncounted, so a count of 0 says nothing.
      for (; first_waiting < checks.size(); ++first_waiting) checks[first_waiting].executions = count;
      block = count;
    }
    if (record.kind() == Kind::branch) {
      if (!joins && previous == Opcode::instanceof_ && !checks.empty() &&
          is_between((*code).opcode, Opcode::ifeq, Opcode::ifne)) {
        checks.back().executions = record.execution_count();
        checks.back().said_no = (*code).opcode == Opcode::ifeq ? record.taken() : record.not_taken();
      }
      end_block();
      block = record.not_taken();
    }
    if (code == code.end() || (*code).bci != record.bci()) continue;
    previous = (*code).opcode;
    if (!falls_through(previous)) end_block();
    ++code;
  }
  return checks;
}

}  // namespace mda::analysis
