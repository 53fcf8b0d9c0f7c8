// The VM's methods and profiles, in the terms of mda::profile.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

namespace mda::jit {

class Machine;

Snapshot take_snapshot(Machine& machine);
std::vector<uint8_t> take_encoded_snapshot(Machine& machine);

}  // namespace mda::jit
