// The one-screen summary: the VM, the methods that took most time or else counted most, and where code was thrown away.
#include <fmt/core.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/health.h>
#include <mda/profile/report/show.h>
#include <mda/profile/report/table.h>
#include <mda/profile/report/time.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/text.h>
#include <mda/profile/traps.h>

#include <algorithm>

namespace mda {
namespace {

std::string describe_total(DeoptTotal total) { return grouped(total.count) + (total.at_least ? "+" : ""); }

// With headings, these fill a terminal of 24 lines.
constexpr size_t summary_rows = 9, summary_other_rows = 3, summary_deopt_rows = 2;

void write_vm_line(Output& out, const Snapshot& snapshot) {
  std::string line = snapshot.vm.name;
  if (snapshot.vm.version) line += " " + *snapshot.vm.version;
  line += fmt::format(", {}-bit {}-endian", 8 * snapshot.layout.word_size,
                      snapshot.layout.order == std::endian::big ? "big" : "little");
  if (snapshot.process.pid) line += fmt::format(", pid {}", *snapshot.process.pid);
  out.paragraph(line, 0, Style::bold);
}

void write_most_counted(Output& out, const Snapshot& snapshot, std::string_view title,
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
               has_history ? describe_total(total_deopts(snapshot.data(*method))) : "?",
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
    table.add({describe_total(total), method->qualified_name(), describe_traps(snapshot.data(*method))});
  out.write("\n");
  table.write(out);
}

void write_time_fields(Json& json, const analysis::CpuTime* time, const Method& method) {
  const analysis::MethodTime* own = time ? time->of(method) : nullptr;
  json.field("self", time ? std::optional{time->share(own ? own->self : 0)} : std::nullopt);
  json.field("total", time ? std::optional{time->share(own ? own->total : 0)} : std::nullopt);
}

}  // namespace

void write_summary(Output& out, const Snapshot& snapshot, const ReportOptions& options) {
  std::vector<const Method*> methods = select_methods(snapshot, options.methods);
  const auto is_own = [&](const Method* method) { return options.own.holds(*method); };
  const auto first_other = std::stable_partition(methods.begin(), methods.end(), is_own);
  const std::span own{methods.begin(), first_other}, others{first_other, methods.end()};
  std::optional<analysis::CpuTime> time;
  if (snapshot.samples && snapshot.samples->total() != 0) time.emplace(snapshot, options.own);

  if (options.format == Format::json) {
    if (time) time->put_hottest_first(methods);
    Json json{out};
    json.object([&] {
      write_source_fields(json, snapshot);
      json.field("method_count", methods.size())
          .field("jdk_method_count", std::ranges::count_if(methods, &Method::is_jdk));
      json.array("methods", [&] {
        for (const Method* method : std::span{methods}.first(options.limit(methods.size()))) {
          json.object([&] {
            write_method_fields(json, snapshot, *method);
            write_time_fields(json, time ? &*time : nullptr, *method);
          });
        }
      });
    });
    return;
  }

  write_vm_line(out, snapshot);
  write_health(out, snapshot);
  std::string counts = counted(methods.size(), "profiled method");
  if (!options.methods.empty()) counts += " selected";
  const std::string_view the_rest = options.own.the_rest();
  if (!others.empty())
    counts += fmt::format(": {} in the program, {} in {}", grouped(own.size()), grouped(others.size()), the_rest);
  out.paragraph(counts);
  write_notes(out, snapshot);

  if (time) {
    out.paragraph(describe_samples(*time));
    write_time_tables(out, *time, options, summary_rows - summary_other_rows, summary_other_rows);
    write_most_deoptimized(out, snapshot, methods);
    for (const std::string& caveat : sampling_caveats(*time)) out.paragraph(caveat, 0, Style::dim);
    return;
  }
  const size_t own_rows = options.limit(own.size(), summary_rows - std::min(others.size(), summary_other_rows));
  const size_t other_rows = options.top ? std::min(others.size(), *options.top - own_rows)
                                        : std::min(others.size(), own.empty() ? summary_rows : summary_other_rows);
  write_most_counted(out, snapshot, "most counted in the program", own.first(own_rows));
  write_most_counted(out, snapshot, fmt::format("most counted in {}", the_rest), others.first(other_rows));
  write_most_deoptimized(out, snapshot, methods);
  if (std::any_of(methods.begin(), methods.end(), [](const Method* m) { return m->level == 4u; }))
    out.paragraph("Level 4 code counts nothing. To rank by CPU time, give a pid and --sample 3.", 0, Style::dim);
}

}  // namespace mda
