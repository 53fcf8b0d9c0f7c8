// Reads another profiler's collapsed stacks: on each line, frames from the outermost in with semicolons between, a
// space, and a number of samples.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

namespace mda::hotspot {

inline constexpr uint64_t max_collapsed_size = uint64_t{1} << 30;

// It knows how async-profiler, perf and mda spell a Java method. The snapshot gives each its descriptor and loader,
// where only one fits. Throws BadInput, with the line.
CpuSamples parse_collapsed_stacks(std::string_view text, const Snapshot& snapshot);

}  // namespace mda::hotspot
