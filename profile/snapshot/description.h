// A snapshot's records beside their bytecode, and both in words.
#pragma once

#include <mda/layout/bytecode.h>
#include <mda/profile/snapshot/snapshot.h>

#include <optional>
#include <string>
#include <string_view>

namespace mda {

// Each is empty if the source lacks it, or if the bytecode does not fit the record.
std::optional<Instruction> instruction_at(const Method& method, uint32_t bci);
std::optional<Switch> switch_of(const Method& method, const Record& record);
std::optional<std::string_view> trap_method_name(const Snapshot& snapshot, const Record& record);

// None of these is escaped.
std::string class_label(const Snapshot& snapshot, uint64_t klass);  // its name, else its address
std::string describe_traps(const MethodData& mdo);                  // "unstable_if 2, class_check 1 (OSR)"
std::string describe_instruction(const Method& method, const Instruction& instruction);  // "ifne 12"
std::string describe_record(const Snapshot& snapshot, const Method& method, const Record& record);

}  // namespace mda
