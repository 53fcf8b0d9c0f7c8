// `mdadump diff`, and the frames of `mdadump watch`, in text and JSON.
#pragma once

#include <mda/profile/analysis/diff.h>
#include <mda/profile/report/output.h>

namespace mda {

// Of the options, the format and `top` apply: diff() has chosen the methods.
void write_diff(Output& out, const analysis::Diff& diff, const ReportOptions& options = {});

// One interval. On a terminal it replaces the screen; elsewhere it is lines to append, or in JSON one line.
void write_watch_frame(Output& out, const analysis::Diff& diff, const ReportOptions& options = {});

}  // namespace mda
