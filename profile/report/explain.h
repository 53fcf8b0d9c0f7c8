// The report that says why each method is at its tier, in text and JSON.
#pragma once

#include <mda/profile/report/output.h>
#include <mda/profile/snapshot/snapshot.h>
#include <mda/profile/tiering/policy.h>

namespace mda {

// For the VM's own decisions, pass *policy_of(snapshot).
void write_explain(Output& out, const Snapshot& snapshot, const tiering::Policy& policy,
                   const ReportOptions& options = {});

}  // namespace mda
