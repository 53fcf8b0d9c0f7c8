// Reads every MDO out of a HotSpot VM's memory. A process and a core differ only in their Memory.
#pragma once

#include <mda/profile/hotspot/loaded_library.h>
#include <mda/profile/snapshot/snapshot.h>
#include <mda/profile/support/progress.h>

namespace mda::hotspot {

// The VM has not yet loaded java.lang.Object.
struct NotStarted : Error {
  NotStarted() : Error("the JVM is still starting, and has loaded no classes") {}
};

// What changes or vanishes during the walk is counted in Snapshot::skipped.
// Throws Fault if the VM's own tables cannot be read, and UnknownLayout if its data contradicts them.
Snapshot read_vm(const Memory& memory, const Library& libjvm, Progress* progress = nullptr);

}  // namespace mda::hotspot
