// HotSpot's own accounts of its compiled code, and how a snapshot compares with them.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mda::test {

struct CodeListComparison {
  size_t stable_lines = 0;
  std::vector<std::string> differences;
};
// The two outputs of `jcmd Compiler.codelist` are from before and after the snapshot. A line in both is stable.
CodeListComparison compare_with_code_list(const Snapshot& snapshot, std::string_view before, std::string_view after);

// Of the C2 code that is in use, against -XX:+LogCompilation.
struct CompilerLogComparison {
  size_t compilations = 0;
  std::vector<std::string> differences;  // in a compilation's method, level or OSR bci; of every level
  size_t refusals = 0, refusals_found = 0;
  size_t reasons = 0, reasons_agreed = 0;  // of the refusals found, those to which we give a reason
  size_t scopes = 0, scopes_logged = 0;
  size_t traps = 0, traps_logged = 0;
  std::map<std::string, size_t> disagreements;  // "too_big for never executed"
};
CompilerLogComparison compare_with_compiler_log(const Snapshot& snapshot, std::string_view log);

}  // namespace mda::test
