// The VM's compiled code and the state of its compiler, as a snapshot holds them.
#pragma once

#include <mda/jit/engine/machine.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda::jit {

// It needs the VM's lock.
void export_code(Machine& machine, Snapshot& snapshot);

}  // namespace mda::jit
