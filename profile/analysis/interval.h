// A snapshot of what one process counted between two moments, such as after its warm-up.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

namespace mda::analysis {

// They may come in either order. Throws UsageError unless they are of one process.
Snapshot counted_between(const Snapshot& a, const Snapshot& b);

}  // namespace mda::analysis
