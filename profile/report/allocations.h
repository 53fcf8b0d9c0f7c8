// The report of allocation sites and types, in text and JSON.
#pragma once

#include <mda/profile/events/records.h>
#include <mda/profile/report/output.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace mda {

// The cells of one site in the text report.
struct AllocationRow {
  std::string id, count, share, bytes, type, site;
  Style style = Style::plain;
};

struct AllocationReportOptions {
  bool all = false;  // list the sites and types with under 1% of all objects, instead of folding them into one line
  std::function<void(const SiteAllocations&, AllocationRow&)> visitor = {};  // may change each row before it is printed
};

// Sites that never ran are left out.
void write_allocations(Output& out, const AllocationProfile& profile, const ReportOptions& options = {},
                       const AllocationReportOptions& own = {});

}  // namespace mda
