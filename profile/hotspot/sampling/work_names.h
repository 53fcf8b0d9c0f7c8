// Recognises HotSpot's compilers and collectors by name.
#pragma once

#include <mda/profile/snapshot/cpu_samples.h>

namespace mda::hotspot {

// Each is empty if the name is of neither.
std::optional<Work> work_of_thread(std::string_view name);
std::optional<Work> work_of_function(std::string_view name);  // all that it calls is then the same work

// What follows the name of a function of the VM's, or of a stub, in collapsed stacks: _[vm] or _[stub]. Nothing else
// there tells them from native code. It is empty for other work.
std::string collapsed_mark(Work work);

}  // namespace mda::hotspot
