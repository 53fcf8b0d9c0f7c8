// Reads the profiles and compiled code out of a HotSpot VM's memory. A process and a core differ only in
// their Memory.
#pragma once

#include <mda/profile/hotspot/code_reader.h>
#include <mda/profile/source.h>

namespace mda::hotspot {

// A snapshot, and where in the VM its parts were.
struct VmRead {
  Snapshot snapshot;
  Walked walked = {};
  AddressRange code_bounds = {};
  std::vector<ReturnSite> return_sites = {};
};

// What changes or vanishes during the read is counted in Snapshot::skipped.
// Throws Fault if the VM's own tables cannot be read, and UnknownLayout if its profiles contradict them.
VmRead read_vm_once(AttachedVm& vm, const SourceOptions& options);
Snapshot read_vm(const Memory& memory, const Library& libjvm, const SourceOptions& options = {});

}  // namespace mda::hotspot
