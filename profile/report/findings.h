// `mdadump findings` in text and JSON.
#pragma once

#include <mda/profile/analysis/findings.h>
#include <mda/profile/report/output.h>

namespace mda {

// Of the options, the format and `top` apply: find_problems() has chosen the methods.
void write_findings(Output& out, const Snapshot& snapshot, const analysis::Findings& findings,
                    const ReportOptions& options = {});

}  // namespace mda
