// `mdadump diff` as JSON.
#pragma once

#include <mda/profile/analysis/diff.h>
#include <mda/profile/report/output.h>

namespace mda {

void write_diff_json(Output& out, const analysis::Diff& diff, size_t listed);

}  // namespace mda
