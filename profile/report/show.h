// The plain reports, in text and JSON: a one-screen summary, and every record beside its bytecode.
#pragma once

#include <mda/profile/report/output.h>
#include <mda/profile/snapshot/snapshot.h>

#include <string>

namespace mda {

struct ShowOptions {
  bool raw = false;       // add each record's offset and cell bytes
  bool bytecode = false;  // in text, also list the instructions that have no record
};

void write_summary(Output& out, const Snapshot& snapshot, const ReportOptions& options = {});
void write_show(Output& out, const Snapshot& snapshot, const ReportOptions& options = {}, ShowOptions show = {});

// An MDO alone, one record to a line, with classes as addresses.
std::string to_string(const MethodData& mdo);

}  // namespace mda
