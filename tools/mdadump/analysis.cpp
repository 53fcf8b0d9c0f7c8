// mdadump findings, diff, watch and merge.
#include <mda/profile/analysis/interval.h>
#include <mda/profile/analysis/merge_sources.h>
#include <mda/profile/analysis/watch.h>
#include <mda/profile/report/diff.h>
#include <mda/profile/report/findings.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/progress.h>
#include <mda/tools/common/program.h>
#include <mda/tools/mdadump/metrics.h>
#include <mda/tools/mdadump/page.h>

#include <strings.h>

#include <filesystem>
#include <map>

namespace mda::dump {
namespace {

constexpr int finding_status = 3;

std::vector<double> merge_weights(const Invocation& call) {
  std::vector<double> weights = call.merge.weights;
  if (weights.empty()) weights.assign(call.sources.size(), 1);
  if (weights.size() != call.sources.size())
    throw UsageError(fmt::format("give one --weight for each source, or none: there are {} for {}", weights.size(),
                                 call.sources.size()));
  return weights;
}

analysis::WatchEnd watch_intervals(const Invocation& call, const analysis::WatchOptions& options) {
  if (!call.output_path.empty() && !options.count)
    throw UsageError("-o writes its file at the end, so it needs --count; to append as it goes, redirect stdout");
  analysis::WatchEnd end{};
  call.write([&](Output& out) {
    bool is_first = true;
    const auto report = [&](const analysis::Diff& interval) {
      for (const std::string& note : interval.after->notes)
        if (is_first && note.starts_with(unsampled_note)) complain(program, note);
      is_first = false;
      write_watch_frame(out, interval, call.report);
      out.flush();
    };
    end = analysis::watch(call.sources[0], options, report);
  });
  return end;
}

bool is_of_kind(const analysis::Finding& finding, std::string_view kind) {
  const auto is_named = [&](analysis::FindingKind each) { return name(each) == kind; };
  return kind == "any" || is_named(finding.kind) || std::ranges::any_of(finding.also, is_named);
}

}  // namespace

int run_findings(const Invocation& call) {
  analysis::FindingOptions options{
      .methods = call.report.methods, .all = call.findings.all, .kinds = call.findings.kinds};
  options.branches = std::ranges::count(call.findings.fail_on, name(analysis::FindingKind::unpredictable_branch)) != 0;
  options.min_count = call.findings.min_count.value_or(options.min_count);
  options.own = call.report.own;
  for (const analysis::Severity severity : {analysis::Severity::high, analysis::Severity::medium})
    if (call.findings.severity == name(severity)) options.least_severity = severity;
  for (const std::string& kind : call.findings.fail_on)
    if (kind != "any" && !options.kinds.empty() && std::ranges::count(options.kinds, kind) == 0)
      throw UsageError(fmt::format("--fail-on {} could never fail, since --kind leaves that kind out", kind));
  std::optional<Snapshot> baseline;
  if (call.findings.baseline) options.baseline = &baseline.emplace(open_source(*call.findings.baseline));

  const Snapshot snapshot = call.open();
  const analysis::Findings findings = analysis::find_problems(snapshot, options);
  write_page_or(
      call, snapshot, PageTab::findings, [&](Output& out) { write_findings(out, snapshot, findings, call.report); },
      &findings);
  for (const std::string& kind : call.findings.fail_on)
    for (const analysis::Finding& finding : findings.list)
      if (is_of_kind(finding, kind)) return finding_status;
  return 0;
}

int run_diff(const Invocation& call) {
  const Snapshot a = call.open(0), b = call.open(1);
  if (strcasecmp(std::filesystem::path{call.output_path}.extension().c_str(), ".mda") == 0) {
    Snapshot between = analysis::counted_between(a, b);
    keep_methods(between, call.report.methods);
    write_snapshot(between, call.output_path);
    return 0;
  }
  analysis::Diff changes = analysis::diff(a, b, call.report.methods);
  analysis::add_causes(changes, {.methods = call.report.methods, .own = call.report.own});
  call.write([&](Output& out) { write_diff(out, changes, call.report); });
  return 0;
}

int run_watch(const Invocation& call) {
  analysis::WatchOptions options{
      .count = call.watch.count, .methods = call.report.methods, .source = call.source_options};
  if (call.watch.interval) options.interval = std::chrono::duration<double>{*call.watch.interval};
  if (call.report.format == Format::metrics)
    options.source.sample_rate = 0;  // they hold no shares of time
  else
    options.source.code = false;  // the counts and the samples are enough
  if ((call.report.format == Format::metrics ? watch_metrics : watch_intervals)(call, options) ==
      analysis::WatchEnd::process_ended)
    complain(program, fmt::format("process {} has ended", call.sources[0]));
  return 0;
}

int run_merge(const Invocation& call) {
  const std::vector<double> weights = merge_weights(call);
  Progress progress;
  std::map<size_t, Snapshot> read_once;  // pipes and processes
  Snapshot merged = analysis::merge_sources(weights, [&](size_t i) {
    progress.update("Merging", i, call.sources.size());
    if (!is_pid(call.sources[i]) && std::filesystem::is_regular_file(call.sources[i])) return call.open(i);
    if (!read_once.contains(i)) read_once.emplace(i, call.open(i));
    return read_once.at(i);
  });
  keep_methods(merged, call.report.methods);
  write_snapshot(merged, call.output_path);
  return 0;
}

}  // namespace mda::dump
