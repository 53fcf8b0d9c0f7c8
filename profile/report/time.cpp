// The tables of self and total time, and what must be said of the samples behind them.
#include <fmt/format.h>
#include <mda/profile/report/common.h>
#include <mda/profile/report/table.h>
#include <mda/profile/report/time.h>
#include <mda/profile/support/text.h>

#include <map>

namespace mda {
namespace {

using analysis::CpuTime;
using analysis::MethodTime;

constexpr size_t time_rows = 15, own_time_rows = 5;
constexpr uint64_t few_samples = 100, measurable_ns = 200'000'000;  // the kernel counts CPU time in ticks of 10 ms

std::string_view detail_name(LeafDetail detail) {
  constexpr std::string_view names[] = {"exact", "compilation", "guessed"};
  return names[static_cast<size_t>(detail)];
}

std::optional<double> in_seconds(std::optional<uint64_t> ns) {
  return ns ? std::optional{static_cast<double>(*ns) / 1e9} : std::nullopt;
}

void write_time_json(Output& out, const Snapshot& snapshot, const CpuTime& time,
                     std::span<const MethodTime* const> methods, const OwnCode& own) {
  const CpuSamples& samples = time.samples();
  Json json{out};
  json.object([&] {
    write_source_fields(json, snapshot);
    json.field("samples", time.total()).field("rooted", time.share(time.total() - time.rootless()));
    json.field("period_ns", samples.period_ns).field("seconds", in_seconds(samples.duration_ns));
    json.field("user_seconds", in_seconds(samples.user_ns)).field("kernel_seconds", in_seconds(samples.kernel_ns));
    json.field("detail", detail_name(samples.detail)).array("caveats", [&] {
      for (const std::string& caveat : sampling_caveats(time)) json.value(caveat);
    });
    json.object("shares", [&] {
      for (const analysis::TimeShare& each : time.shares()) json.field(each.name, time.share(each.samples));
    });
    json.array("methods", [&] {
      for (const MethodTime* each : methods) {
        const SampledMethod& method = *each->method;
        const bool is_own = method.work == Work::java && own.holds(method);
        json.object([&] {
          json.field("class", method.class_name).field("name", method.name);
          json.field("descriptor", method.descriptor.empty() ? std::nullopt : std::optional{method.descriptor});
          json.field("kind", name(method.work)).field("own", is_own).field("level", each->level);
          json.field("self", time.share(each->self)).field("total", time.share(each->total));
          json.field("dispatch", time.share(each->dispatch));
          json.field("with_libraries", is_own ? std::optional{time.share(each->with_libraries)} : std::nullopt);
        });
      }
    });
  });
}

// Overloads are told apart only where two are listed.
void write_time_table(Output& out, const CpuTime& time, std::span<const MethodTime* const> methods, const char* title,
                      const char* first_column, uint64_t MethodTime::*first) {
  if (methods.empty()) return;
  std::map<std::string, size_t> uses;
  for (const MethodTime* each : methods) ++uses[each->method->label()];
  Table table{{{first_column, Table::right}, {"total", Table::right}, {"level", Table::right}, {title}}};
  for (const MethodTime* each : methods) {
    const SampledMethod& method = *each->method;
    std::string label = method.label();
    if (uses[label] > 1) label += method.descriptor;
    if (method.work != Work::java && !label.starts_with('[')) label += fmt::format(" ({})", name(method.work));
    table.add({percent(each->*first, time.total()), percent(each->total, time.total()),
               each->level ? std::to_string(*each->level) : "", std::move(label)});
  }
  out.write("\n");
  table.write(out);
}

}  // namespace

std::string share_label(std::string_view name) {
  std::string label{name == "vm" ? "VM" : name == "java" ? "Java" : name};
  std::ranges::replace(label, '_', ' ');
  return label;
}

std::string describe_samples(const CpuTime& time) {
  std::string text = counted(time.total(), "CPU sample");
  if (const auto seconds = in_seconds(time.samples().duration_ns)) text += fmt::format(" in {:.1f} s", *seconds);
  const char* separator = ": ";
  for (const analysis::TimeShare& each : time.shares())
    text += fmt::format("{}{} {}", std::exchange(separator, ", "), share_label(each.name),
                        percent(each.samples, time.total()));
  return text;
}

std::vector<std::string> sampling_caveats(const CpuTime& time) {
  const CpuSamples& samples = time.samples();
  std::vector<std::string> caveats;
  if (time.total() < few_samples)
    caveats.emplace_back("These are too few samples to trust a share: sample for longer, or while the VM is busy.");
  if (time.rootless() * 50 > time.total())
    caveats.push_back(fmt::format("{} of the stacks lack their outer frames, so totals are too low.",
                                  percent(time.rootless(), time.total())));
  const uint64_t user = samples.user_ns.value_or(0), kernel = samples.kernel_ns.value_or(0);
  const double sampled = static_cast<double>(time.total()) * static_cast<double>(samples.period_ns.value_or(0));
  if (user > measurable_ns && sampled < 0.8 * static_cast<double>(user))
    caveats.push_back(fmt::format("The samples stand for {} of the CPU time: threads that ran only briefly are missed.",
                                  percent(static_cast<uint64_t>(sampled), user)));
  if (kernel > measurable_ns && kernel > user / 9)
    caveats.push_back(fmt::format("The process spent {} of its CPU time in the kernel, which is not sampled.",
                                  percent(kernel, saturating_add(user, kernel))));
  if (samples.detail == LeafDetail::compilation)
    caveats.emplace_back(
        "A compiled method's self time includes what it inlined. On HotSpot, -XX:+UnlockDiagnosticVMOptions "
        "-XX:+DebugNonSafepoints splits it.");
  if (samples.detail == LeafDetail::guessed)
    caveats.emplace_back(
        "Unless the JVM ran with -XX:+DebugNonSafepoints, time within compiled code may be given to the wrong one of "
        "the methods that it inlined.");
  return caveats;
}

void write_time_tables(Output& out, const CpuTime& time, const ReportOptions& options, size_t rows, size_t own_rows) {
  std::vector<const MethodTime*> methods = time.ranked(options.methods);
  write_time_table(out, time, std::span{methods}.first(options.limit(methods.size(), rows)), "hottest", "self",
                   &MethodTime::self);

  std::erase_if(methods, [](const MethodTime* each) { return each->with_libraries == 0; });
  // It would only repeat the first table.
  if (std::ranges::all_of(methods,
                          [&](auto* each) { return (each->with_libraries - each->self) * 100 <= time.total(); }))
    return;
  std::ranges::stable_sort(methods, std::greater{}, &MethodTime::with_libraries);
  const std::string title = fmt::format("in the program, with what each calls in {}", options.own.the_rest());
  write_time_table(out, time, std::span{methods}.first(options.limit(methods.size(), own_rows)), title.c_str(), "own",
                   &MethodTime::with_libraries);
}

void write_time(Output& out, const Snapshot& snapshot, const ReportOptions& options) {
  if (options.format == Format::collapsed) return write_collapsed_stacks(out, snapshot, options.methods);
  if (options.format == Format::pprof) return write_pprof(out, snapshot, options.methods);
  const CpuTime time{snapshot, options.own};
  const std::vector<const MethodTime*> methods = time.ranked(options.methods);
  if (options.format == Format::json)
    return write_time_json(out, snapshot, time, std::span{methods}.first(options.limit(methods.size())), options.own);

  out.paragraph(describe_samples(time), 0, Style::bold);
  write_time_tables(out, time, options, time_rows, own_time_rows);
  out.write("\n");
  for (const std::string& caveat : sampling_caveats(time)) out.paragraph(caveat, 0, Style::dim);
  if (const auto lost = snapshot.skipped.find("CPU samples"); lost != snapshot.skipped.end())
    out.paragraph(fmt::format("{} came faster than they could be read.", counted(lost->second, "more sample")), 0,
                  Style::dim);
}

}  // namespace mda
