// What HotSpot prints under -XX:+PrintMethodData (JDK 11 to 28), and how a Snapshot differs from it.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace mda::test {

struct PrintedRecord {
  uint32_t position, bci;
  std::string kind;   // as printed: BranchData
  std::string traps;  // trap(class_check recompiled)
  std::string cells;  // all else on one line, with class names as Java writes them and without the percentages
};

struct PrintedMethod {
  std::string class_name, name, descriptor;  // a hidden class's name is without its address
  uint64_t invocations = 0, backedges = 0, decompiles = 0, size = 0;
  std::string parameters;
  std::vector<PrintedRecord> records;
};

// Anything before the first method, such as the program's own output, is passed over.
std::vector<PrintedMethod> parse_printout(std::string_view text);

struct CompareOptions {
  std::function<bool(std::string_view class_name)> classes = {};  // which to compare; all if empty
  bool traps = true;     // trap states, the spare slots that traps claim, and decompile counts
  bool counters = true;  // invocations and backedges
  bool size = true;      // of the whole MDO, header included
  uint8_t flags = 0xff;  // the bits of a record's flags to compare
};

struct Comparison {
  size_t methods = 0, records = 0;       // that agree
  std::vector<std::string> differences;  // one for each printed method that the snapshot lacks or contradicts
  std::vector<const Method*> unprinted;  // in the snapshot only
};

Comparison compare_with_printout(const Snapshot& snapshot, const std::vector<PrintedMethod>& printed,
                                 const CompareOptions& options = {});

}  // namespace mda::test
