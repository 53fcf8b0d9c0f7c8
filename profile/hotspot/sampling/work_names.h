// Recognises HotSpot's compilers and collectors by name.
#pragma once

#include <mda/profile/snapshot/cpu_samples.h>

namespace mda::hotspot {

// Each is empty if the name is of neither.
std::optional<Work> work_of_thread(std::string_view name);
std::optional<Work> work_of_function(std::string_view name);  // all that it calls is then the same work

}  // namespace mda::hotspot
