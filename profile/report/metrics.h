// A VM's health, deoptimizations and findings in Prometheus's text format.
#pragma once

#include <mda/profile/analysis/findings.h>
#include <mda/profile/report/output.h>

#include <map>
#include <string>

namespace mda {

using MetricLabels = std::map<std::string, std::string>;  // added to every series

// Takes NAME=VALUE. Throws UsageError for a name that Prometheus refuses, or that the metrics use themselves.
MetricLabels parse_metric_labels(const std::vector<std::string>& assignments);

// The number of series does not grow with the program: only the first ReportOptions::top of each list name a method.
void write_metrics(Output& out, const Snapshot& snapshot, const analysis::Findings& findings,
                   const ReportOptions& options = {}, const MetricLabels& labels = {});
void write_metrics_of_ended_vm(Output& out, const MetricLabels& labels);

}  // namespace mda
