// Profiles from a running mdarun, which stops its threads for a moment to make them exact.
#pragma once

#include <mda/profile/live_run/connection.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda::live_run {

// Empty if the process does not serve snapshots. `own_pid` is the id that it has in its container.
std::optional<Snapshot> read_run(uint32_t pid, uint32_t own_pid, const Request& request);

}  // namespace mda::live_run
