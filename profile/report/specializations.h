// The report of specialization statistics, in text and JSON.
#pragma once

#include <mda/profile/events/records.h>
#include <mda/profile/report/output.h>

namespace mda {

// Sums up each kind of node, then lists the busiest nodes. `top` limits the nodes, and each list of types.
void write_specializations(Output& out, const SpecializationProfile& profile, const ReportOptions& options = {});

}  // namespace mda
