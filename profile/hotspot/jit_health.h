// The state of a VM's compilers and code cache.
#pragma once

#include <mda/profile/hotspot/code_cache.h>

namespace mda::hotspot {

// All but JitHealth::warm.
JitHealth read_health(AttachedVm& vm, const CodeCache& cache);

}  // namespace mda::hotspot
