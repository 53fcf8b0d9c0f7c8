// mdadump metrics, and watch --format metrics.
#include <mda/profile/report/metrics.h>
#include <mda/tools/mdadump/commands.h>
#include <mda/tools/mdadump/metrics.h>

namespace mda::dump {
namespace {

void report_metrics(const Invocation& call, const Snapshot& snapshot, const MetricLabels& labels) {
  const analysis::Findings findings = analysis::find_problems(snapshot, {.methods = call.report.methods});
  call.write([&](Output& out) { write_metrics(out, snapshot, findings, call.report, labels); });
}

}  // namespace

int run_metrics(const Invocation& call) {
  const MetricLabels labels = parse_metric_labels(call.metrics.labels);
  report_metrics(call, call.open(), labels);
  return 0;
}

// Each report replaces the -o file whole, so that a scrape never sees half of one.
analysis::WatchEnd watch_metrics(const Invocation& call, const analysis::WatchOptions& options) {
  const MetricLabels labels = parse_metric_labels(call.metrics.labels);
  try {
    report_metrics(call, call.open(), labels);
  } catch (const IoError&) {  // or the file would go on saying that the VM is up
    if (!call.output_path.empty()) call.write([&](Output& out) { write_metrics_of_ended_vm(out, labels); });
    throw;
  }
  const analysis::WatchEnd end = analysis::watch(
      call.sources[0], options, [&](const analysis::Diff& interval) { report_metrics(call, *interval.after, labels); });
  if (end == analysis::WatchEnd::process_ended)
    call.write([&](Output& out) { write_metrics_of_ended_vm(out, labels); });
  return end;
}

}  // namespace mda::dump
