// What reports say alike: the source, a method's identity, its traps and a record's counts.
#pragma once

#include <mda/layout/bytecode.h>
#include <mda/profile/report/json.h>
#include <mda/profile/report/output.h>
#include <mda/profile/snapshot.h>

#include <string>

namespace mda {

inline constexpr int json_schema = 1;

// The members that open a JSON report: schema, vm, process, taken_ms, notes and skipped.
void write_source_fields(Json& json, const Snapshot& snapshot);
// The members class, name and descriptor.
void write_name_fields(Json& json, const Method& method);
// The snapshot's notes and what it skipped, as text; nothing if there are none.
void write_notes(Output& out, const Snapshot& snapshot);
// The members that tell of a whole method: its name, origin, counts, level, maturity and traps.
void write_method_fields(Json& json, const Snapshot& snapshot, const Method& method);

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
