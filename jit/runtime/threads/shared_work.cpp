// Each thread takes the next part until none is left.
#include <mda/jit/runtime/threads/machine_limits.h>
#include <mda/jit/runtime/threads/shared_work.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <system_error>
#include <thread>

namespace mda::jit {
namespace {

constexpr size_t most_workers = 8, least_parts_for_each = 4;

// A thread that starts late finds only this, when the work is long done.
struct Progress {
  std::atomic<size_t> taken = 0, done = 0;
};

}  // namespace

void share_work(size_t parts, const std::function<void(size_t)>& work) {
  const auto progress = std::make_shared<Progress>();
  const auto take_parts = [progress, parts, call = &work] {
    for (size_t part = 0; (part = progress->taken++) < parts;) {
      (*call)(part);
      if (++progress->done == parts) progress->done.notify_one();
    }
  };
  if (parts >= 2 * least_parts_for_each) {
    static const auto processors = static_cast<size_t>(usable_processors());
    try {
      for (size_t i = 1; i < std::min({processors, most_workers, parts / least_parts_for_each}); ++i)
        std::thread{take_parts}.detach();
    } catch (const std::system_error&) {  // fewer then do it all
    }
  }
  take_parts();
  for (size_t done = 0; (done = progress->done) != parts;) progress->done.wait(done);
}

}  // namespace mda::jit
