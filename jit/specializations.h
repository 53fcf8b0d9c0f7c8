// Turns the classes that calls and type checks saw into specialization statistics.
#pragma once

#include <mda/jit/ir/site_counters.h>
#include <mda/profile/events/records.h>

namespace mda::jit {

SpecializationProfile specialization_profile(const ir::SiteCounters& counters);

}  // namespace mda::jit
