// Adds up what jumps to each instruction, then carries the count through the code in one walk.
#include <mda/profile/analysis/flow_counts.h>
#include <mda/profile/snapshot/description.h>

namespace mda::analysis {

FlowCounts::FlowCounts(const Snapshot& snapshot, const Method& method) : counts_(method.bytecode.size()) {
  const MethodData mdo = snapshot.data(method);
  may_drop_calls_ = snapshot.layout.history_has_exceptions && !mdo.counters_overflowed();  // only HotSpot has C1
  const auto enter = [&](uint32_t bci, uint64_t count) {
    if (bci < counts_.size()) counts_[bci] = saturating_add(counts_[bci], count);
  };
  for (const Record& record : mdo.records()) {
    if (const std::optional<Switch> cases = switch_of(method, record)) {
      enter(cases->default_target(), record.default_arm().count);
      for (uint32_t i = 0; i < record.case_count(); ++i) enter(cases->target(i), record.case_arm(i).count);
    } else if (record.kind() == Kind::branch || record.kind() == Kind::jump) {
      const std::optional<Instruction> jump = instruction_at(method, record.bci());
      if (jump && opcode_info(jump->opcode).record == record.kind()) enter(jump->target(), record.taken());
    }
  }

  uint64_t count = mdo.invocations().value_or(0);
  MethodData::Records records = mdo.records().begin();
  for (const Instruction& instruction : Instructions{method.bytecode}) {
    count = counts_[instruction.bci] = saturating_add(counts_[instruction.bci], count);
    bytes_run_ += static_cast<double>(count) *
                  (opcode_info(instruction.opcode).operand == Operand::cases ? 3 : instruction.length);
    while (records != records.end() && (*records).bci() < instruction.bci) ++records;
    if (records != records.end() && (*records).bci() == instruction.bci) {
      const Record& record = *records;
      if (record.kind() == Kind::branch) count = record.not_taken();
      if (is_direct_call(record.kind()) && record.count() != 0) count = std::min(count, record.count());
    }
    if (!falls_through(instruction.opcode)) count = 0;
  }
}

std::optional<uint64_t> FlowCounts::dropped_calls(const Record& call) const {
  if (!may_drop_calls_ || !is_virtual_call(call.kind()) || call.type_profile().size < std::max(call.row_count(), 1u))
    return std::nullopt;
  constexpr uint64_t least_shortfall = 100;
  const uint64_t ran = at(call.bci()), counted = call.execution_count().value_or(0);
  if (ran < counted || ran - counted < std::max(least_shortfall, ran / 5)) return std::nullopt;
  return ran - counted;
}

}  // namespace mda::analysis
