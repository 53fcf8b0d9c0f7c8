// The walk from class loaders to MDOs, under one guess at the Layout.
#pragma once

#include <mda/profile/hotspot/loaders.h>
#include <mda/profile/snapshot/snapshot.h>
#include <mda/profile/support/progress.h>

#include <optional>
#include <string>

namespace mda::hotspot {

// Adds every profiled method to a snapshot that has its Layout and flags. Returns what shows the Layout to be wrong,
// if anything does.
std::optional<std::string> walk_vm(const Metadata& metadata, Loaders loaders, Snapshot& snapshot, Progress* progress);

}  // namespace mda::hotspot
