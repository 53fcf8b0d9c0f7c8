// Two pieces of work at once, where there is enough of it to pay for a thread.
#pragma once

#include <future>

namespace mda {

// Returns when both are done, and passes on what either throws. If no thread can be had, `there` runs after `here`.
void in_parallel(bool worthwhile, const auto& here, const auto& there) {
  std::future<void> other =
      std::async(worthwhile ? std::launch::async | std::launch::deferred : std::launch::deferred, std::cref(there));
  here();
  other.get();
}

}  // namespace mda
