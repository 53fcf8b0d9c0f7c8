// What a VM did between two reads of it.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

namespace mda {

// `before` is null if the method had no profile then.
RecentCounts counts_between(const Snapshot& snapshot, const Method* before, const Method& after);
// What its compilers did. The caller knows the interval.
Activity activity_between(const Snapshot& first, const Snapshot& second);
// From the activity, or else from the last few compilations.
std::optional<bool> is_warm(const Snapshot& snapshot);

}  // namespace mda
