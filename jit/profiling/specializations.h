// Turns the classes that calls and type checks saw into specialization statistics.
#pragma once

#include <mda/jit/profiling/site_counters.h>
#include <mda/profile/events/records.h>

namespace mda::jit {

SpecializationProfile specialization_profile(const SiteCounters& counters);

}  // namespace mda::jit
