// Looks for loaded methods that have no MDO, so that a report can say why a method that was asked for has no profile.
#pragma once

#include <mda/profile/hotspot/attached_vm.h>
#include <mda/profile/hotspot/vm_walk.h>

namespace mda::hotspot {

// It has to name every loaded method, so it searches only for the globs that match no profile.
void find_unprofiled_methods(AttachedVm& vm, const Walked& walked, std::span<const std::string> globs,
                             Snapshot& snapshot);

}  // namespace mda::hotspot
