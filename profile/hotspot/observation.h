// Reads a running VM twice, and watches it in between.
#pragma once

#include <mda/profile/hotspot/vm_reader.h>

namespace mda::hotspot {

// The second read, with its Activity, CPU samples and each method's RecentCounts. It takes options.sample_seconds.
Snapshot observe_vm(AttachedVm& vm, uint32_t pid, const SourceOptions& options);

}  // namespace mda::hotspot
