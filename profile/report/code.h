// `mdadump code`: each compilation, with what it inlined, the calls that stayed and why, and its traps.
#pragma once

#include <mda/profile/report/output.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda {

struct CodeOptions {
  bool traps = false;  // in text, list each trap in the tree
};

void write_code(Output& out, const Snapshot& snapshot, const ReportOptions& options = {}, CodeOptions code = {});

}  // namespace mda
