// The HTML report: one file that needs no network, with findings, methods and whatever events the source has.
#pragma once

#include <mda/profile/analysis/findings.h>
#include <mda/profile/report/output.h>

#include <cstdint>
#include <string>
#include <vector>

namespace mda {

enum class PageTab : uint8_t { findings, time, methods, timeline, allocations, specializations };

struct PageOptions {
  PageTab first_tab = PageTab::findings;
  std::vector<std::string> source_path = {};  // roots of source trees; the files that are found are embedded whole
};

// The options' globs choose the methods and events, and `top` limits the methods and the findings.
// Throws IoError if a source root is not a folder.
void write_page(Output& out, const Snapshot& snapshot, const analysis::Findings& findings,
                const ReportOptions& options = {}, const PageOptions& page = {});

}  // namespace mda
