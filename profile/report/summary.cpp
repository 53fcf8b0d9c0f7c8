// The one-screen summary: the VM, the user's hottest methods, then the JDK's, and where code was thrown away.
#include <fmt/core.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/health.h>
#include <mda/profile/report/show.h>
#include <mda/profile/report/table.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/text.h>
#include <mda/profile/traps.h>

#include <algorithm>

namespace mda {
namespace {

// With headings, these fill a terminal of 24 lines.
constexpr size_t summary_rows = 9, summary_jdk_rows = 3, summary_deopt_rows = 2;

struct DeoptTotal {
  uint64_t count = 0;
  bool at_least = false;
  std::string text() const { return grouped(count) + (at_least ? "+" : ""); }
};

DeoptTotal total_deopts(const MethodData& mdo) {
  DeoptTotal total;
  for (const TrapCount& trap : trap_counts(mdo)) {
    if (trap.may_be_exceptions) continue;
    total.count += trap.count;
    total.at_least |= trap.at_least;
  }
  return total;
}

void write_vm_line(Output& out, const Snapshot& snapshot) {
  std::string line = snapshot.vm.name;
  if (snapshot.vm.version) line += " " + *snapshot.vm.version;
  line += fmt::format(", {}-bit {}-endian", 8 * snapshot.layout.word_size,
                      snapshot.layout.order == std::endian::big ? "big" : "little");
  if (snapshot.process.pid) line += fmt::format(", pid {}", *snapshot.process.pid);
  out.paragraph(line, 0, Style::bold);
}

void write_hottest(Output& out, const Snapshot& snapshot, std::string_view title,
                   std::span<const Method* const> methods) {
  if (methods.empty()) return;
  Table table{{{"invocations", Table::right},
               {"backedges", Table::right},
               {"level", Table::right},
               {"deopts", Table::right},
               {std::string{title}}}};
  for (const Method* method : methods) {
    const bool has_history = snapshot.layout.header.trap_history.has_value();
    // Overloads are told apart only where two are listed.
    const auto is_overload = [&](const Method* other) {
      return other != method && other->name == method->name && other->class_name == method->class_name;
    };
    const bool ambiguous = methods.size() > summary_rows || std::any_of(methods.begin(), methods.end(), is_overload);
    table.add({describe_invocations(snapshot, *method), describe_backedges(snapshot, *method),
               grouped(std::optional<uint64_t>{method->level}),
               has_history ? total_deopts(snapshot.data(*method)).text() : "?",
               ambiguous ? method->signature() : method->qualified_name()});
  }
  out.write("\n");
  table.write(out);
}

void write_most_deoptimized(Output& out, const Snapshot& snapshot, std::span<const Method* const> methods) {
  std::vector<std::pair<DeoptTotal, const Method*>> ranked;
  for (const Method* method : methods)
    if (const DeoptTotal total = total_deopts(snapshot.data(*method)); total.count != 0)
      ranked.emplace_back(total, method);
  if (ranked.empty()) return;
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) {
    return a.second->is_jdk != b.second->is_jdk ? b.second->is_jdk : a.first.count > b.first.count;
  });
  Table table{{{"deopts", Table::right}, {counted(ranked.size(), "deoptimized method")}, {"traps"}}};
  for (const auto& [total, method] : std::span{ranked}.first(std::min(ranked.size(), summary_deopt_rows)))
    table.add({total.text(), method->qualified_name(), describe_traps(snapshot.data(*method))});
  out.write("\n");
  table.write(out);
}

}  // namespace

void write_summary(Output& out, const Snapshot& snapshot, const ReportOptions& options) {
  const std::vector<const Method*> methods = select_methods(snapshot, options.methods);
  const auto first_jdk = std::find_if(methods.begin(), methods.end(), [](const Method* m) { return m->is_jdk; });
  const std::span own{methods.begin(), first_jdk}, jdk{first_jdk, methods.end()};

  if (options.format == Format::json) {
    Json json{out};
    json.object([&] {
      write_source_fields(json, snapshot);
      json.field("method_count", methods.size()).field("jdk_method_count", jdk.size());
      json.array("methods", [&] {
        for (const Method* method : std::span{methods}.first(options.limit(methods.size())))
          json.object([&] { write_method_fields(json, snapshot, *method); });
      });
    });
    return;
  }

  write_vm_line(out, snapshot);
  write_health(out, snapshot);
  std::string counts = counted(methods.size(), "profiled method");
  if (!options.methods.empty()) counts += " selected";
  if (!jdk.empty())
    counts += fmt::format(": {} in the program, {} in the JDK", grouped(own.size()), grouped(jdk.size()));
  out.paragraph(counts);
  write_notes(out, snapshot);

  const size_t own_rows = options.limit(own.size(), summary_rows - std::min(jdk.size(), summary_jdk_rows));
  const size_t jdk_rows = options.top ? std::min(jdk.size(), *options.top - own_rows)
                                      : std::min(jdk.size(), own.empty() ? summary_rows : summary_jdk_rows);
  write_hottest(out, snapshot, "hottest in the program", own.first(own_rows));
  write_hottest(out, snapshot, "hottest in the JDK", jdk.first(jdk_rows));
  write_most_deoptimized(out, snapshot, methods);
  if (std::any_of(methods.begin(), methods.end(), [](const Method* m) { return m->level == 4u; }))
    out.paragraph("Level 4 code counts nothing, so those methods are hotter than they look.", 0, Style::dim);
}

}  // namespace mda
