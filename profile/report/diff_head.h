// The head of a diff: the JDK and flags that differ, where time moved, inlining, and findings that are new or gone.
#pragma once

#include <mda/profile/analysis/diff.h>
#include <mda/profile/report/json.h>

namespace mda {

// Both write nothing of a Diff that has no causes. The first returns whether it wrote any.
bool write_diff_head(Output& out, const analysis::Diff& diff, const ReportOptions& options);
void write_diff_head_json(Json& json, const analysis::Diff& diff);

}  // namespace mda
