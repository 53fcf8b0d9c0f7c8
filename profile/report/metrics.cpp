// Writes families of series. One whose value the source lacks is left out, as Prometheus has no unknown.
#include <mda/profile/report/metrics.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/support/text.h>
#include <mda/profile/traps.h>

#include <algorithm>
#include <set>

namespace mda {
namespace {

constexpr size_t default_named_series = 10, longest_label = 200;
constexpr std::string_view own_labels[] = {"vm",   "version",  "main",   "level", "reason",
                                           "kind", "severity", "method", "line"};

class MetricWriter {
 public:
  MetricWriter(Output& out, const MetricLabels& common) : out_(out), common_(common) {}

  // A name that ends in _total is a counter, and any other a gauge.
  void family(std::string_view name, std::string_view help) {
    name_ = fmt::format("mda_{}", name);
    out_.print("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, name.ends_with("_total") ? "counter" : "gauge");
    written_.clear();
  }

  // A second series with the same labels would fail the whole scrape, so only the first is written.
  void series(MetricLabels labels, auto value) {
    labels.insert(common_.begin(), common_.end());
    std::string list;
    for (const auto& [name, text] : labels)
      list += fmt::format("{}{}=\"{}\"", list.empty() ? "{" : ",", name, escaped(text));
    if (written_.insert(list).second) out_.print("{}{}{} {}\n", name_, list, list.empty() ? "" : "}", +value);
  }

  template <class Value>
  void single(std::string_view name, std::string_view help, std::optional<Value> value) {
    if (!value) return;
    family(name, help);
    series({}, *value);
  }

 private:
  static std::string escaped(std::string_view text) {
    std::string safe;
    for (const char c : elide_start(printable(text), longest_label))
      safe.append(c == '"' || c == '\\', '\\').append(1, c);
    return safe;
  }

  Output& out_;
  const MetricLabels& common_;
  std::string name_;
  std::set<std::string> written_;
};

void write_up(MetricWriter& metrics, bool is_up) {
  metrics.single("up", "1 if the VM was read, and 0 once it has ended.", std::optional{is_up});
}

void write_health_metrics(MetricWriter& metrics, const Snapshot& snapshot) {
  write_up(metrics, true);
  metrics.family("vm_info", "The VM and its main class or jar.");
  metrics.series({{"vm", snapshot.vm.name},
                  {"version", snapshot.vm.version.value_or("")},
                  {"main", snapshot.process.command.value_or("")}},
                 1);
  if (snapshot.taken_ms)
    metrics.single("read_timestamp_seconds", "When the VM was read.",
                   std::optional{static_cast<double>(*snapshot.taken_ms) / 1000});
  const JitHealth& health = snapshot.health;
  metrics.single("compiler_enabled", "0 if the VM has stopped compiling.", health.compiler_enabled);
  metrics.single("warm", "1 if the compilers have little left to do.", health.warm);
  metrics.single("code_cache_used_bytes", "Bytes of the code cache that are in use.", health.code_cache_used);
  metrics.single("code_cache_reserved_bytes", "The code cache's limit.", health.code_cache_reserved);
  metrics.single("code_cache_fills_total", "Times that the code cache ran out of room.", health.code_cache_fills);
  metrics.single("queued_compilations", "Compilations that wait.", health.queued);
  metrics.single("compilations_total", "Compilations since the VM started.", health.compilations);
  metrics.single("deoptimizations_total", "Deoptimizations since the VM started.", health.deoptimizations);
}

void write_level_metrics(MetricWriter& metrics, std::span<const Method* const> methods) {
  constexpr uint32_t levels = 5;
  uint64_t at_level[levels + 1] = {};
  for (const Method* method : methods) ++at_level[std::min(method->level.value_or(levels), levels)];
  metrics.family("profiled_methods", "Methods with a profile, by the level of their code.");
  for (uint32_t level = 0; level <= levels; ++level)
    metrics.series({{"level", level == levels ? "unknown" : std::to_string(level)}}, at_level[level]);
}

// Gauges, since a profile goes when its class is unloaded.
void write_trap_metrics(MetricWriter& metrics, const Snapshot& snapshot, std::span<const Method* const> methods,
                        size_t top) {
  if (!snapshot.layout.header.trap_history) return;
  std::map<std::string, uint64_t> deopts, maybe_exceptions;
  std::vector<std::pair<uint64_t, const Method*>> by_method;
  for (const Method* method : methods) {
    for (const TrapCount& trap : trap_counts(snapshot.data(*method))) {
      const std::string reason{parse_deopt_reason(trap.reason) ? trap.reason : "other"};
      (trap.may_be_exceptions ? maybe_exceptions : deopts)[reason] += trap.count;
    }
    if (const uint64_t own = total_deopts(snapshot.data(*method)).count) by_method.emplace_back(own, method);
  }
  metrics.family("profile_deoptimizations", "Deoptimizations that the profiles record.");
  for (const auto& [reason, count] : deopts) metrics.series({{"reason", reason}}, count);
  metrics.family("profile_deoptimizations_or_exceptions",
                 "Traps that HotSpot also records for an exception in its interpreter.");
  for (const auto& [reason, count] : maybe_exceptions) metrics.series({{"reason", reason}}, count);

  std::stable_sort(by_method.begin(), by_method.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  by_method.resize(std::min(by_method.size(), top));
  metrics.family("method_deoptimizations", "The methods whose profiles record the most deoptimizations.");
  for (const auto& [count, method] : by_method) metrics.series({{"method", method->signature()}}, count);
}

void write_finding_metrics(MetricWriter& metrics, const analysis::Findings& findings, size_t top) {
  using analysis::Severity;
  std::map<std::pair<std::string_view, Severity>, uint64_t> counts;
  for (const analysis::Finding& finding : findings.list) ++counts[{name(finding.kind), finding.severity}];
  metrics.family("findings", "Findings by kind and severity.");
  for (const std::string& kind : analysis::finding_kind_names())
    for (const Severity severity : {Severity::high, Severity::medium, Severity::low})
      metrics.series({{"kind", kind}, {"severity", std::string{name(severity)}}}, counts[{kind, severity}]);

  metrics.family("finding_events", "The worst findings, each with the executions, failures or traps that it tells of.");
  for (const analysis::Finding& finding : std::span{findings.list}.first(std::min(findings.list.size(), top))) {
    const std::optional<uint32_t> line = finding.line();
    metrics.series({{"kind", std::string{name(finding.kind)}},
                    {"severity", std::string{name(finding.severity)}},
                    {"method", finding.method->signature()},
                    {"line", line ? std::to_string(*line) : ""}},
                   finding.count);
  }
}

}  // namespace

MetricLabels parse_metric_labels(const std::vector<std::string>& assignments) {
  constexpr std::string_view name_characters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  MetricLabels labels;
  for (const std::string& assignment : assignments) {
    const std::string name = assignment.substr(0, assignment.find_first_not_of(name_characters));
    if (name.empty() || assignment[name.size()] != '=' || name[0] <= '9' || name.starts_with("__"))
      throw UsageError(
          fmt::format("a label is NAME=VALUE, with a name of letters, digits and _; not '{}'", assignment));
    if (std::count(std::begin(own_labels), std::end(own_labels), name) != 0)
      throw UsageError(fmt::format("the metrics have a label '{}' of their own; choose another name", name));
    if (!labels.emplace(name, assignment.substr(name.size() + 1)).second)
      throw UsageError(fmt::format("the label '{}' is given twice", name));
  }
  return labels;
}

void write_metrics(Output& out, const Snapshot& snapshot, const analysis::Findings& findings,
                   const ReportOptions& options, const MetricLabels& labels) {
  const std::vector<const Method*> methods = select_methods(snapshot, options.methods);
  const size_t top = options.top.value_or(default_named_series);
  MetricWriter metrics{out, labels};
  write_health_metrics(metrics, snapshot);
  write_level_metrics(metrics, methods);
  write_trap_metrics(metrics, snapshot, methods, top);
  write_finding_metrics(metrics, findings, top);
}

void write_metrics_of_ended_vm(Output& out, const MetricLabels& labels) {
  MetricWriter metrics{out, labels};
  write_up(metrics, false);
}

}  // namespace mda
