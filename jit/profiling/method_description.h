// What a snapshot says of a method, apart from its profile.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

namespace mda::jit {

struct JavaMethod;

// It reads only what never changes, so any thread may ask, with no lock.
Method describe(const JavaMethod& method);

}  // namespace mda::jit
