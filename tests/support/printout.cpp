// Parses HotSpot's printout of MDOs, and words a Snapshot's records the same way to compare them.
#include <fmt/core.h>
#include <mda/tests/support/printout.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace mda::test {
namespace {

constexpr size_t nowhere = std::string::npos;

// The address in a hidden class's name follows a '/', '+' or '.', depending on who prints it.
std::string without_addresses(std::string text) {
  for (size_t at = 0; (at = text.find("0x", at + 1)) != nowhere;)
    if (std::string_view{"/+."}.find(text[at - 1]) != nowhere) {
      --at;
      text.erase(at, text.find_first_not_of("0123456789abcdef", at + 3) - at);
    }
  return text;
}

std::string single_spaced(const std::string& text) {
  std::istringstream words{text};
  std::string result;
  for (std::string word; words >> word;) result += (result.empty() ? "" : " ") + word;
  return result;
}

// 'java/lang/String'[](12 0.75) becomes java.lang.String[](12), and {type array int} becomes int[].
std::string plain_cells(std::string text) {
  for (size_t at; (at = text.find("{type array ")) != nowhere;) {
    text.replace(text.find('}', at), 1, "[]");
    text.erase(at, std::string_view{"{type array "}.size());
  }
  for (size_t at = 0; (at = text.find('(', at + 1)) != nowhere;)
    if (const size_t end = text.find_first_not_of("0123456789", at + 1); end > at + 1 && text[end] == ' ')
      text.erase(end, text.find(')', end) - end);
  for (size_t at; (at = text.find(" bool[]")) != nowhere;) text.insert(at + 5, "ean");
  if (const size_t at = text.find(") 0x"); at != nowhere)  // JDK 28 repeats the flags, after an address
    text.erase(at + 2, text.find_first_not_of("0123456789", text.find('/', at) + 1) - at - 2);
  std::erase(text, '\'');
  std::replace(text.begin(), text.end(), '/', '.');
  return without_addresses(single_spaced(text));
}

// Moves the traps out of the text. With JVMCI, some reasons are printed under two names: intrinsic_or_...
std::string take_traps(std::string& text) {
  std::string traps;
  for (size_t at; (at = std::min(text.find(" trap("), text.find(" trap/"))) != nowhere;) {
    const size_t length = text.find(')', at) + 1 - at;
    traps += text.substr(at, length);
    text.erase(at, length);
  }
  for (const std::string_view alias : {"_or_unreached0", "_or_type_checked_inlining", "_or_optimized_type_check"})
    for (size_t at; (at = traps.find(alias)) != nowhere;) traps.erase(at, alias.size());
  return without_addresses(single_spaced(traps));
}

void parse_method_line(PrintedMethod& method, const std::string& line, std::string*& continued) {
  const auto counter = [&](std::string_view label, uint64_t& value) {
    if (line.starts_with(label)) value = std::stoull(line.substr(label.size()));
    return line.starts_with(label);
  };
  if (counter("  invocation_counter:", method.invocations) || counter("  backedge_counter:", method.backedges) ||
      counter("  decompile_count:", method.decompiles) || counter("  mdo size:", method.size))
    return;

  const size_t start = line.find_first_not_of(' '), after_number = line.find_first_not_of("0123456789 ");
  if (start == nowhere || after_number == nowhere) return;
  const bool numbered = after_number != start;
  if (const size_t label = std::min(line.find("parameter types"), line.find("ParametersTypeData")); label != nowhere) {
    method.parameters = line.substr(line.find_first_of("0123456789", label));
    continued = &method.parameters;
  } else if (numbered && line.compare(after_number, 4, "bci:") == 0) {
    PrintedRecord& record = method.records.emplace_back();
    std::istringstream rest{line.substr(after_number + 4)};
    record.position = static_cast<uint32_t>(std::stoul(line));
    rest >> record.bci >> record.kind;
    std::getline(rest, record.cells);
    // A long name leaves no space before what follows it.
    const size_t data = record.kind.find("Data"), kind_end = data == nowhere ? record.kind.size() : data + 4;
    record.cells = " " + record.kind.substr(kind_end) + record.cells;
    record.kind.resize(kind_end);
    continued = &record.cells;
  } else if (start >= 16 && continued != nullptr) {
    *continued += line;
  } else {
    continued = nullptr;  // an instruction
  }
}

// HotSpot prints the low 32 bits of a count.
uint32_t printed_count(uint64_t count) { return static_cast<uint32_t>(count); }

std::string printed_class(const Snapshot& snapshot, uint64_t klass) {
  return std::string{snapshot.class_name(klass).value_or("(no name)")};
}

std::string print_type(const Snapshot& snapshot, const TypeEntry& entry) {
  const std::string type = entry.many_seen    ? "unknown"
                           : entry.klass == 0 ? "none"
                                              : printed_class(snapshot, entry.klass);
  return entry.null_seen ? type + " (null seen)" : type;
}

std::string print_operands(const Snapshot& snapshot, const Record& record) {
  std::string text;
  for (uint32_t i = 0; i < record.operands().size(); ++i)
    text += fmt::format(" {} {}", record.operands()[i].name, print_type(snapshot, record.operand_type(i)));
  return text;
}

std::string print_type_entries(const Snapshot& snapshot, const Record& record) {
  std::string text;
  for (uint32_t i = 0; i < record.type_entry_count(); ++i) {
    const TypeEntry entry = record.type_entry(i);
    if (entry.slot && i == 0 && record.kind() != Kind::parameters_type) text += " argument types";
    text += entry.slot ? fmt::format(" {}: stack({}) ", i, *entry.slot) : " return type ";
    text += print_type(snapshot, entry);
  }
  return text;
}

std::string print_rows(const Snapshot& snapshot, const Record& record) {
  std::string rows;
  uint32_t entries = 0;
  for (uint32_t i = 0; i < record.row_count(); ++i) {
    const Receiver row = record.row(i);
    if (row.klass != 0) rows += fmt::format(" {}({})", printed_class(snapshot, row.klass), printed_count(row.count));
    entries += row.klass != 0;
  }
  const bool nonprofiled = record.layout().has_nonprofiled_count;
  return fmt::format(
      "{} entries({}){}",
      nonprofiled ? fmt::format(" nonprofiled_count({})", printed_count(record.cell(cell::nonprofiled))) : "", entries,
      rows);
}

std::string print_cells(const Snapshot& snapshot, const Record& record) {
  std::string text = record.flags() != 0 ? fmt::format("flags({}) ", record.flags()) : "";
  const auto arm = [&](std::string_view label, SwitchArm arm) {
    text += fmt::format("{}({}) displacement({})", label, printed_count(arm.count), arm.displacement);
  };
  const Kind kind = record.kind();
  const bool is_store = record.stored_kind() == Kind::array_store;
  if (is_store) text += print_operands(snapshot, record) + (record.flags() & 1 ? " element (null seen) " : " element ");
  if (kind == Kind::jump || kind == Kind::branch) {
    arm("taken", {record.taken(), record.displacement()});
    if (kind == Kind::branch) text += fmt::format(" not taken({})", printed_count(record.not_taken()));
  } else if (kind == Kind::multi_branch) {
    arm("default_count", record.default_arm());
    for (uint32_t i = 0; i < record.case_count(); ++i) arm(" count", record.case_arm(i));
  } else if (kind != Kind::bit) {
    text += fmt::format("count({})", printed_count(record.count()));
  }
  if (has_receivers(kind)) text += print_rows(snapshot, record);
  if (kind == Kind::ret) {
    std::string rows;
    uint32_t entries = 0;
    for (uint32_t i = 0; i < record.layout().bci_profile_width; ++i)
      if (const ReturnRow row = record.return_row(i); row.bci != -1) {
        rows +=
            fmt::format(" bci({}: count({}) displacement({}))", row.bci, printed_count(row.count), row.displacement);
        ++entries;
      }
    text += fmt::format(" entries({}){}", entries, rows);
  }
  if (!is_store) text += print_operands(snapshot, record);
  return without_addresses(single_spaced(text + print_type_entries(snapshot, record)));
}

std::string print_trap_state(const Record& record) {
  const TrapState state = record.trap_state();
  return fmt::format("({}{})", state.many ? "many" : record.layout().trap_reasons.at(state.reason),
                     state.recompiled ? " recompiled" : "");
}

std::string print_traps(const Snapshot& snapshot, const MethodData& mdo, const Record& record) {
  std::string text = record.trap_state() ? "trap" + print_trap_state(record) : "";
  for (const Record& extra : mdo.extra_records())
    if (extra.kind() == Kind::speculative_trap && extra.bci() == record.bci()) {
      const std::string& root = snapshot.trap_methods.at(extra.trap_method());
      text += fmt::format(" trap/ {}{}", root.substr(0, root.find('(')), print_trap_state(extra));
    }
  return without_addresses(single_spaced(text));
}

PrintedMethod print_method(const Snapshot& snapshot, const Method& method) {
  const MethodData mdo = snapshot.data(method);
  PrintedMethod printed;
  printed.invocations = method.invocations.value_or(0);
  printed.backedges = method.backedges.value_or(0);
  printed.decompiles = mdo.decompile_count().value_or(0);
  printed.size = mdo.bytes().size();
  printed.parameters = without_addresses(single_spaced(print_type_entries(snapshot, mdo.parameters())));
  const auto add = [&](const Record& record) {
    // The printer gives a call with type entries the name of the plain kind.
    const Kind kind = is_direct_call(record.kind())    ? Kind::counter
                      : is_virtual_call(record.kind()) ? Kind::virtual_call
                                                       : record.kind();
    const std::string_view kind_name = record.stored_kind() == Kind::array_load    ? "ArrayLoad"
                                       : record.stored_kind() == Kind::array_store ? "ArrayStore"
                                                                                   : record_kind(kind).hotspot_name;
    printed.records.push_back({record.position(), record.bci(), std::string{kind_name},
                               print_traps(snapshot, mdo, record), print_cells(snapshot, record)});
  };
  for (const Record& record : mdo.records()) add(record);
  for (const Record& record : mdo.extra_records())
    if (record.kind() == Kind::bit && !mdo.is_handler(record)) add(record);
  std::stable_sort(printed.records.begin(), printed.records.end(), [](auto& a, auto& b) { return a.bci < b.bci; });
  return printed;
}

std::vector<std::string> compared_lines(const PrintedMethod& method, const CompareOptions& options) {
  std::vector<std::string> lines;
  for (const PrintedRecord& record : method.records) {
    if (!options.traps && record.kind == "BitData") continue;
    const bool has_flags = record.cells.starts_with("flags(");
    const uint64_t flags = has_flags ? std::stoul(record.cells.substr(6)) & options.flags : 0;
    const size_t cells = has_flags ? std::min(record.cells.find(')') + 2, record.cells.size()) : 0;
    lines.push_back(fmt::format("{} bci {} {} flags({}) {} {}", record.position, record.bci, record.kind, flags,
                                record.cells.substr(cells), options.traps ? record.traps : ""));
  }
  lines.push_back("parameters " + method.parameters);
  if (options.counters)
    lines.push_back(fmt::format("invocations {} backedges {}", method.invocations, method.backedges));
  if (options.traps) lines.push_back(fmt::format("decompiles {}", method.decompiles));
  if (options.size) lines.push_back(fmt::format("size {}", method.size));
  return lines;
}

}  // namespace

std::vector<PrintedMethod> parse_printout(std::string_view text) {
  std::vector<PrintedMethod> methods;
  std::istringstream lines{std::string{text}};
  std::string* continued = nullptr;
  for (std::string line, previous; std::getline(lines, line); previous = line) {
    if (line.starts_with("  interpreter_invocation_count:")) {
      const size_t colons = previous.find("::"), bracket = previous.find('(', colons);
      const size_t start = previous.rfind(' ', colons) + 1;  // after "static" and the like
      PrintedMethod& method = methods.emplace_back();
      method.class_name = without_addresses(previous.substr(start, colons - start));
      method.name = previous.substr(colons + 2, bracket - colons - 2);
      method.descriptor = previous.substr(bracket);
      continued = nullptr;
    } else if (!methods.empty()) {
      parse_method_line(methods.back(), line, continued);
    }
  }
  for (PrintedMethod& method : methods) {
    method.parameters = plain_cells(method.parameters);
    for (PrintedRecord& record : method.records) {
      record.traps = take_traps(record.cells);
      record.cells = plain_cells(record.cells);
      if (const size_t at = record.cells.find(" method_entries(0)"); at != nowhere)
        record.cells.erase(at, 18);  // JDK 11
    }
  }
  return methods;
}

Comparison compare_with_printout(const Snapshot& snapshot, const std::vector<PrintedMethod>& printed,
                                 const CompareOptions& options) {
  const auto wanted = [&](std::string_view class_name) { return !options.classes || options.classes(class_name); };
  // Hidden classes share names, so a printed method may pair with any of several.
  std::multimap<std::string, const Method*> unpaired;
  for (const Method& method : snapshot.methods)
    if (wanted(method.class_name)) unpaired.emplace(without_addresses(method.signature()), &method);

  Comparison result;
  for (const PrintedMethod& method : printed) {
    if (!wanted(method.class_name)) continue;
    const std::string signature = fmt::format("{}::{}{}", method.class_name, method.name, method.descriptor);
    const std::vector<std::string> expected = compared_lines(method, options);
    std::string difference = "is not in the snapshot";
    auto [candidate, end] = unpaired.equal_range(signature);
    for (; candidate != end; ++candidate) {
      const std::vector<std::string> actual = compared_lines(print_method(snapshot, *candidate->second), options);
      if (actual == expected) break;
      const auto [theirs, ours] = std::mismatch(expected.begin(), expected.end(), actual.begin(), actual.end());
      difference = fmt::format("\n  HotSpot:  {}\n  snapshot: {}", theirs == expected.end() ? "" : *theirs,
                               ours == actual.end() ? "" : *ours);
    }
    if (candidate == end) {
      result.differences.push_back(fmt::format("{} {}", signature, difference));
      if (unpaired.count(signature) == 1) unpaired.erase(signature);
      continue;
    }
    unpaired.erase(candidate);
    ++result.methods;
    result.records += method.records.size();
  }
  for (const auto& [signature, method] : unpaired) result.unprinted.push_back(method);
  return result;
}

}  // namespace mda::test
