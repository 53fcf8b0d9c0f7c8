// The natives and the generators of call sites, as the runtime sees them.
#pragma once

#include <mda/jit/runtime/library.h>

namespace mda::jit {

class Natives;

Library& jdk_library();
const Natives& jdk_natives();

}  // namespace mda::jit
