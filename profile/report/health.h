// The state of the VM's compilers, as it heads a report.
#pragma once

#include <mda/profile/report/json.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda {

void write_health(Output& out, const Snapshot& snapshot);      // nothing that the source lacks
void write_health_json(Json& json, const Snapshot& snapshot);  // the members jit and sample

}  // namespace mda
