// Spreads independent parts of some work over the processors, for a pause in which the program's threads use none.
#pragma once

#include <cstddef>
#include <functional>

namespace mda::jit {

// Calls `work` once with each number below `parts`, on this thread and on others that are no JavaThread. It does not
// wait for one that has yet to get a processor. `work` must not throw.
void share_work(size_t parts, const std::function<void(size_t)>& work);

}  // namespace mda::jit
