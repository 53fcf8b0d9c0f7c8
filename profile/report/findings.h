// `mdadump findings` in text and JSON.
#pragma once

#include <mda/profile/analysis/findings.h>
#include <mda/profile/report/json.h>

namespace mda {

// Of the options, the format and `top` apply: find_problems() has chosen the methods.
void write_findings(Output& out, const Snapshot& snapshot, const analysis::Findings& findings,
                    const ReportOptions& options = {});

// For other reports. No string is escaped.
void write_finding_fields(Json& json, const analysis::Finding& finding);
std::string describe_finding(const analysis::Finding& finding);     // its kind, place and share, on one line
std::string describe_left_out(const analysis::Findings& findings);  // empty if nothing was

}  // namespace mda
