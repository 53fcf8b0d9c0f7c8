// The last few compilations and deoptimizations, which HotSpot keeps as lines of text for its crash reports.
#pragma once

#include <mda/profile/hotspot/code_cache.h>

namespace mda::hotspot {

// Sets the code's recent_events. There are none if libjvm.so has no symbol table, or under -XX:-LogEvents.
void read_recent_events(AttachedVm& vm, const CodeCache& cache, Snapshot& snapshot);

}  // namespace mda::hotspot
