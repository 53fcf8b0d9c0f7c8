// The plain reports, in text and JSON: a one-screen summary, and every record beside its bytecode.
#pragma once

#include <mda/profile/report/output.h>
#include <mda/profile/snapshot.h>

#include <string>

namespace mda {

void write_summary(Output& out, const Snapshot& snapshot, const ReportOptions& options = {});
// `raw` adds each record's offset and cell bytes.
void write_show(Output& out, const Snapshot& snapshot, const ReportOptions& options = {}, bool raw = false);

// An MDO alone, one record to a line, with classes as addresses.
std::string to_string(const MethodData& mdo);

}  // namespace mda
