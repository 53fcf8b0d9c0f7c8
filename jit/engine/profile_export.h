// The VM's methods and profiles, in the terms of mda::profile.
#pragma once

#include <mda/jit/runtime/objects/klass.h>
#include <mda/profile/events/site.h>
#include <mda/profile/snapshot/snapshot.h>

namespace mda::jit {

class Machine;

MethodRef reference_to(const JavaMethod& method);
CodeSite code_site(const JavaMethod& method, uint32_t bci);
Snapshot take_snapshot(Machine& machine);

}  // namespace mda::jit
