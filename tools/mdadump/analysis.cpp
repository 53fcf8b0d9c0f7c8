// mdadump findings, diff, watch and merge.
#include <mda/profile/analysis/merge.h>
#include <mda/profile/analysis/watch.h>
#include <mda/profile/report/diff.h>
#include <mda/profile/report/findings.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/progress.h>
#include <mda/tools/mdadump/page.h>

#include <algorithm>
#include <cmath>

namespace mda::dump {
namespace {

constexpr int finding_status = 3;
constexpr double longest_interval = 86'400;

std::optional<uint64_t> whole_number(const Invocation& call, const std::string& option) {
  const std::optional<double> number = call.number(option);
  if (!number) return std::nullopt;
  if (*number < 1 || *number > 0x1p53 || *number != std::floor(*number))
    throw UsageError(fmt::format("{} needs a whole number of 1 or more, not '{}'", option, *number));
  return static_cast<uint64_t>(*number);
}

std::vector<std::string> fail_on_choices() {
  std::vector<std::string> choices = analysis::finding_kind_names();
  choices.emplace_back("any");
  return choices;
}

int run_findings(const Invocation& call) {
  analysis::FindingOptions options{.methods = call.report.methods, .all = call.has("--all")};
  options.min_count = whole_number(call, "--min-count").value_or(options.min_count);
  const Snapshot snapshot = call.open();
  const analysis::Findings findings = analysis::find_problems(snapshot, options);
  write_page_or(
      call, snapshot, PageTab::findings, [&](Output& out) { write_findings(out, snapshot, findings, call.report); },
      &findings);
  for (const std::string& kind : call.values("--fail-on"))
    for (const analysis::Finding& finding : findings.list)
      if (kind == "any" || kind == name(finding.kind)) return finding_status;
  return 0;
}

int run_diff(const Invocation& call) {
  const Snapshot a = call.open(0), b = call.open(1);
  const analysis::Diff changes = analysis::diff(a, b, call.report.methods);
  call.write([&](Output& out) { write_diff(out, changes, call.report); });
  return 0;
}

int run_watch(const Invocation& call) {
  analysis::WatchOptions options{.count = whole_number(call, "--count"), .methods = call.report.methods};
  const double seconds = call.number("--interval").value_or(options.interval.count());
  if (seconds == 0 || seconds > longest_interval)
    throw UsageError(fmt::format("--interval must be above 0 and at most {} seconds", longest_interval));
  options.interval = std::chrono::duration<double>{seconds};
  if (!call.output_path.empty() && !options.count)
    throw UsageError("-o writes its file at the end, so it needs --count; to append as it goes, redirect stdout");
  call.write([&](Output& out) {
    const auto report = [&](const analysis::Diff& interval) {
      write_watch_frame(out, interval, call.report);
      out.flush();
    };
    if (analysis::watch(call.sources[0], options, report) == analysis::WatchEnd::process_ended)
      fmt::print(stderr, "mdadump: process {} has ended\n", call.sources[0]);
  });
  return 0;
}

std::vector<double> merge_weights(const Invocation& call) {
  std::vector<double> weights = call.numbers("--weight");
  if (weights.empty()) weights.assign(call.sources.size(), 1);
  if (weights.size() != call.sources.size())
    throw UsageError(fmt::format("give one --weight for each source, or none: there are {} for {}", weights.size(),
                                 call.sources.size()));
  if (std::count(weights.begin(), weights.end(), 0) != 0) throw UsageError("a --weight must be above 0");
  return weights;
}

int run_merge(const Invocation& call) {
  const std::vector<double> weights = merge_weights(call);
  analysis::Merger merger;
  Progress progress;
  for (size_t i = 0; i < call.sources.size(); ++i) {
    progress.update("Merging", i, call.sources.size());
    merger.add(call.open(i), weights[i]);
  }
  Snapshot merged = merger.result();
  keep_methods(merged, call.report.methods);
  write_snapshot(merged, call.output_path);
  return 0;
}

const Registration findings_command{with_page({
    .name = "findings",
    .summary = "List what is wrong, worst first",
    .example = "mdadump findings 4242 --fail-on repeated_deopt",
    .options = {{"--fail-on", "KIND", "Exit with status 3 if there is a finding of this kind", fail_on_choices()},
                {"--min-count", "N", "The executions that make a site hot (default: 1000)"},
                {"--all", "", "Also list findings in JDK code that the program has no part in"}},
    .run = run_findings,
})};

const Registration diff_command{{
    .name = "diff",
    .summary = "Show what changed between two moments or two runs",
    .example = "mdadump diff before.mda after.mda",
    .sources = Sources::two,
    .run = run_diff,
}};

const Registration watch_command{{
    .name = "watch",
    .summary = "Show what a running JVM counts in each interval",
    .example = "mdadump watch 4242 --interval 5",
    .sources = Sources::pid,
    .options = {{"--interval", "SECONDS", "The pause between samples (default: 2)"},
                {"--count", "N", "Stop after N intervals"}},
    .run = run_watch,
}};

const Registration merge_command{{
    .name = "merge",
    .summary = "Add snapshots up into one",
    .example = "mdadump merge canary.mda rest.mda --weight 1 --weight 9 -o fleet.mda",
    .sources = Sources::many,
    .formats = {},
    .options = {{"--weight", "FACTOR", "Multiply a source's counts; give one for each source, in order"}},
    .run = run_merge,
}};

}  // namespace
}  // namespace mda::dump
