// A snapshot's records beside their bytecode, and both in words.
#pragma once

#include <mda/layout/bytecode.h>
#include <mda/profile/snapshot/snapshot.h>

#include <optional>
#include <string>
#include <string_view>

namespace mda {

// The two halves of a Reference to a method: "pkg.Foo" and "bar(I)I".
struct CallTarget {
  std::string_view class_name, selector;

  static CallTarget of(std::string_view reference);
  std::string_view name() const { return selector.substr(0, selector.find('(')); }
};

// Each is empty if the source lacks it, or if the bytecode does not fit the record.
std::optional<Instruction> instruction_at(const Method& method, uint32_t bci);
std::optional<Switch> switch_of(const Method& method, const Record& record);
std::optional<std::string_view> trap_method_name(const Snapshot& snapshot, const Record& record);

uint64_t events_at(const Record& record);  // all that a record has counted, whatever its kind

// None of these is escaped.
std::string class_label(const Snapshot& snapshot, uint64_t klass);  // its name, else its address
std::string describe_traps(const MethodData& mdo);                  // "unstable_if 2, class_check 1 (OSR)"
std::string describe_instruction(const Method& method, const Instruction& instruction);  // "ifne 12"
std::string describe_record(const Snapshot& snapshot, const Method& method, const Record& record,
                            uint64_t dropped_calls = 0);  // which ran, but are counted nowhere
std::string describe_invocations(const Snapshot& snapshot,
                                 const Method& method);  // "1,234"; "536,870,912+" if it wrapped
std::string describe_backedges(const Snapshot& snapshot, const Method& method);
// Why it has no profile, as the rest of a sentence: "has never been called".
std::string describe_unprofiled(const Snapshot& snapshot, const UnprofiledMethod& method);

}  // namespace mda
