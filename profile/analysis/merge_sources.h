// Adds up sources of which several may be of one process.
#pragma once

#include <mda/profile/snapshot/snapshot.h>

#include <functional>
#include <span>

namespace mda::analysis {

// A process's later snapshot holds all that its earlier ones do, so only the latest is added, with its own weight.
// `open(i)` gives the source for weights[i]. It is called a second time only if one that was added proves earlier.
Snapshot merge_sources(std::span<const double> weights, const std::function<Snapshot(size_t)>& open);

}  // namespace mda::analysis
