// The part of `watch` that keeps metrics fresh.
#pragma once

#include <mda/profile/analysis/watch.h>
#include <mda/tools/mdadump/invocation.h>

namespace mda::dump {

analysis::WatchEnd watch_metrics(const Invocation& call, const analysis::WatchOptions& options);

}  // namespace mda::dump
