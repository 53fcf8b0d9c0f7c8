// The wording that findings and reports share.
#include <fmt/core.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/support/text.h>
#include <mda/profile/traps.h>

#include <utility>

namespace mda {
namespace {

// Parts of a description, joined by commas.
class Phrases {
 public:
  void add(std::string_view phrase) { text_.append(text_.empty() ? "" : ", ").append(phrase); }
  void add_share(std::string_view label, uint64_t count, uint64_t total) {
    add(label);
    text_.append(" ").append(grouped(count));
    if (count != 0) text_.append(" (").append(percent(count, total)).append(")");
  }
  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

void describe_switch(Phrases& text, const Method& method, const Record& record) {
  const uint64_t total = record.execution_count().value_or(0);
  const std::optional<Switch> keys = switch_of(method, record);
  uint64_t unused = 0;
  for (uint32_t i = 0; i < record.case_count(); ++i) {
    const uint64_t count = record.case_arm(i).count;
    unused += count == 0;
    if (count != 0)
      text.add_share(keys ? fmt::format("case {}:", keys->key(i)) : fmt::format("case #{}:", i), count, total);
  }
  text.add_share("default:", record.default_arm().count, total);
  if (unused != 0) text.add(counted(unused, "case") + " never taken");
}

void describe_receivers(Phrases& text, const Snapshot& snapshot, const Record& record, uint64_t dropped) {
  const TypeProfile profile = record.type_profile();
  const uint64_t total = saturating_add(profile.total(), dropped);
  for (const Receiver& receiver : profile.receivers()) {
    const std::string label = class_label(snapshot, receiver.klass);
    if (profile.other)
      text.add_share(label, receiver.count, total);
    else  // with no total there are no shares
      text.add(label + " " + grouped(receiver.count));
  }
  if (!profile.other)
    text.add("others not counted");
  else if (dropped != 0)
    text.add_share("other about", saturating_add(*profile.other, dropped), total);
  else if (profile.other != 0u)
    text.add_share("other", *profile.other, profile.total());
  if (profile.bound != 0 || (profile.size == 0 && profile.other == 0u)) text.add("count " + grouped(profile.bound));
  if (record.failed_checks().value_or(0) != 0) text.add("failed " + grouped(record.failed_checks()));
}

void describe_type_entries(Phrases& text, const Snapshot& snapshot, const Record& record) {
  const auto add = [&](std::string_view subject, const TypeEntry& entry) {
    if (entry.klass == 0 && !entry.many_seen && !entry.null_seen) return;
    std::string type = entry.many_seen ? "several classes" : entry.klass ? class_label(snapshot, entry.klass) : "";
    if (entry.null_seen) type += type.empty() ? "null" : " or null";
    text.add(fmt::format("{} {}", subject, type));
  };
  for (uint32_t i = 0; i < record.type_entry_count(); ++i) {
    const TypeEntry entry = record.type_entry(i);
    add(entry.slot ? fmt::format("slot {} is", *entry.slot) : "returns", entry);
  }
  for (uint32_t i = 0; i < record.operands().size(); ++i)
    add(fmt::format("{} is", record.operands()[i].name), record.operand_type(i));
}

void describe_cells(Phrases& text, const Snapshot& snapshot, const Method& method, const Record& record,
                    uint64_t dropped) {
  switch (record.kind()) {
    case Kind::jump: return text.add("taken " + grouped(record.taken()));
    case Kind::branch:
      text.add_share("taken", record.taken(), record.execution_count().value_or(0));
      return text.add("not taken " + grouped(record.not_taken()));
    case Kind::multi_branch: return describe_switch(text, method, record);
    case Kind::counter:
    case Kind::call_type: return text.add("count " + grouped(record.count()));
    case Kind::type_check:
    case Kind::virtual_call:
    case Kind::virtual_call_type: return describe_receivers(text, snapshot, record, dropped);
    case Kind::ret:
      text.add("count " + grouped(record.count()));
      for (uint32_t i = 0; i < snapshot.layout.bci_profile_width; ++i)
        if (const ReturnRow row = record.return_row(i); row.bci >= 0)
          text.add_share(fmt::format("to {}:", row.bci), row.count, record.count());
      return;
    case Kind::speculative_trap:
      return text.add("speculation failed in " + std::string{trap_method_name(snapshot, record).value_or("a caller")});
    default: return;
  }
}

}  // namespace

CallTarget CallTarget::of(std::string_view reference) {
  const size_t colons = reference.find("::");
  if (colons == reference.npos) return {reference, {}};
  return {reference.substr(0, colons), reference.substr(colons + 2)};
}

std::optional<Switch> switch_of(const Method& method, const Record& record) {
  if (record.kind() != Kind::multi_branch) return std::nullopt;
  const std::optional<Instruction> instruction = instruction_at(method, record.bci());
  if (!instruction || opcode_info(instruction->opcode).record != Kind::multi_branch) return std::nullopt;
  const Switch cases{*instruction};
  return cases.case_count() == record.case_count() ? std::optional{cases} : std::nullopt;
}

std::optional<Instruction> instruction_at(const Method& method, uint32_t bci) {
  if (bci >= method.bytecode.size()) return std::nullopt;
  try {
    return decode(method.bytecode, bci);
  } catch (const BadInput&) {  // the bci lies inside another instruction
    return std::nullopt;
  }
}

std::optional<std::string_view> trap_method_name(const Snapshot& snapshot, const Record& record) {
  const auto found = snapshot.trap_methods.find(record.trap_method());
  if (found == snapshot.trap_methods.end()) return std::nullopt;
  return found->second;
}

uint64_t events_at(const Record& record) {
  if (record.kind() != Kind::type_check) return record.execution_count().value_or(0);
  return saturating_add(record.type_profile().total(), record.failed_checks().value_or(0));
}

std::string class_label(const Snapshot& snapshot, uint64_t klass) {
  const std::optional<std::string_view> name = snapshot.class_name(klass);
  return name ? std::string{*name} : fmt::format("{:#x}", klass);
}

std::string describe_invocations(const Snapshot& snapshot, const Method& method) {
  return grouped(method.invocations) + (snapshot.data(method).invocations_overflowed() ? "+" : "");
}

std::string describe_backedges(const Snapshot& snapshot, const Method& method) {
  return grouped(method.backedges) + (snapshot.data(method).backedges_overflowed() ? "+" : "");
}

std::string describe_unprofiled(const Snapshot& snapshot, const UnprofiledMethod& method) {
  constexpr uint32_t native_method = 0x100, abstract_method = 0x400;
  if ((method.access_flags & native_method) != 0) return "is native, so it has no bytecode to profile";
  if ((method.access_flags & abstract_method) != 0) return "is abstract, so it has no bytecode to profile";
  if (method.is_trivial || method.level == tiering::unprofiled) return "is so simple that the VM does not profile it";
  if (method.invocations == 0) return "is loaded, but has never been called";
  const tiering::Thresholds flags = tiering::Thresholds::from_flags(snapshot.flags);
  const std::string counts =
      fmt::format("has had {} and {}", counted(method.invocations, "call"), counted(method.backedges, "backedge"));
  if (snapshot.health.compiler_enabled == false) return counts + ", but the VM's compiler is off";
  if (method.invocations >= flags.Tier3InvocationThreshold)
    return counts + fmt::format(
                        ". That is past Tier3InvocationThreshold={}, and the VM looks only every {}, or less often "
                        "when its compilers are busy",
                        flags.Tier3InvocationThreshold,
                        counted(uint64_t{1} << flags.Tier0InvokeNotifyFreqLog % 32, "call"));
  return counts +
         fmt::format(", under the threshold for a profile: Tier3InvocationThreshold={}, or Tier3BackEdgeThreshold={}",
                     flags.Tier3InvocationThreshold, flags.Tier3BackEdgeThreshold);
}

std::string describe_traps(const MethodData& mdo) {
  Phrases text;
  for (const TrapCount& trap : trap_counts(mdo))
    text.add(fmt::format("{} {}{}{}{}", trap.reason, trap.at_least ? "at least " : "", trap.count,
                         trap.osr ? " (OSR)" : "", trap.may_be_exceptions ? " (deopts or exceptions)" : ""));
  return text.take();
}

std::string describe_instruction(const Method& method, const Instruction& instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  if (const auto reference = method.reference_at(instruction.bci))
    return fmt::format("{} {}", name(opcode), *reference);
  if (opcode_info(opcode).operand == Operand::target) return fmt::format("{} {}", name(opcode), instruction.target());
  if (opcode == iinc) return fmt::format("iinc {}, {}", instruction.local(), instruction.increment());
  if (opcode == bipush) return fmt::format("bipush {}", int{instruction.s1()});
  if (opcode == sipush) return fmt::format("sipush {}", instruction.s2());
  if (names_a_local(opcode)) return fmt::format("{} {}", name(opcode), instruction.local());
  return std::string{name(opcode)};
}

std::string describe_record(const Snapshot& snapshot, const Method& method, const Record& record,
                            uint64_t dropped_calls) {
  Phrases text;
  describe_cells(text, snapshot, method, record, dropped_calls);
  describe_type_entries(text, snapshot, record);
  if (record.null_seen() == TriState::yes) text.add("null seen");
  if (record.exception_seen() == TriState::yes) text.add("exception seen");
  if (record.handler_entered() == TriState::yes) text.add("handler entered");
  if (const TrapState state = record.trap_state()) {
    std::string trap = "trap";
    const char* separator = ": ";
    for (const std::string_view reason : site_trap_reasons(snapshot.data(method), record))
      trap.append(std::exchange(separator, state.many ? " and/or " : " or ")).append(reason);
    text.add(state.recompiled ? trap + " (recompiled)" : trap);
  }
  return text.take();
}

}  // namespace mda
