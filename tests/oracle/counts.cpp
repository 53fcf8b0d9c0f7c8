// Words each record as a line, so that two processes' class addresses do not matter.
#include <mda/tests/oracle/counts.h>

#include <algorithm>

namespace mda::test {
namespace {

std::string line_for(const Snapshot& snapshot, const Record& record) {
  std::string line = "bci " + std::to_string(record.bci());
  if (record.null_seen() == TriState::yes) line += " null";
  for (uint32_t cell = 0, row = 0; cell < record.cell_count(); ++cell) {
    line += ' ';
    if (row < record.row_count() && cell == record.layout().receiver_cell(row))
      line += snapshot.class_name(record.row(row++).klass).value_or("-");
    else
      line += std::to_string(record.signed_cell(cell));
  }
  return line;
}

}  // namespace

Counts counts_of(const Snapshot& snapshot, bool (*wanted)(std::string_view class_name)) {
  Counts counts;
  for (const Method& method : snapshot.methods) {
    if (method.heat() == 0 || !wanted(method.class_name)) continue;
    std::vector<std::string>& lines = counts[method.signature()];
    lines.push_back(std::to_string(method.invocations.value_or(0)) + " invocations, " +
                    std::to_string(method.backedges.value_or(0)) + " backedges");
    const MethodData data = snapshot.data(method);
    for (const Record& record : data.records()) lines.push_back(line_for(snapshot, record));
  }
  return counts;
}

std::vector<std::string> differences(const Counts& expected, const Counts& actual) {
  std::vector<std::string> found;
  for (const auto& [signature, lines] : expected) {
    const auto other = actual.find(signature);
    if (other == actual.end()) {
      found.push_back(signature + " did not run");
    } else if (other->second != lines) {
      const auto [a, b] = std::mismatch(lines.begin(), lines.end(), other->second.begin(), other->second.end());
      found.push_back(signature + "\n  expected: " + (a != lines.end() ? *a : "") +
                      "\n  actual:   " + (b != other->second.end() ? *b : ""));
    }
  }
  for (const auto& [signature, lines] : actual)
    if (!expected.contains(signature)) found.push_back(signature + " should not have run");
  return found;
}

}  // namespace mda::test
