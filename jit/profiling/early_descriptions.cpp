// Whatever this thread has not come to, the snapshot does itself. Its priority is the usual one: starved on a busy
// machine, it would hold up the process with the locks of its page faults, and its exit.
#include <mda/jit/profiling/early_descriptions.h>
#include <mda/jit/profiling/method_description.h>
#include <mda/jit/runtime/objects/pages.h>
#include <pthread.h>

#include <utility>

namespace mda::jit {
namespace {

constexpr size_t methods_in_a_batch = 384;
constexpr size_t batches_for_a_huge_page = 3;  // of what the rest of the snapshot takes

}  // namespace

EarlyDescriptions::EarlyDescriptions() : snapshot_memory_(prepare_malloc()) {}

void EarlyDescriptions::add(const JavaMethod& method) {
  latest_.push_back(&method);
  if (latest_.size() < methods_in_a_batch) return;
  {
    const std::lock_guard lock{mutex_};
    batches_.push_back({std::exchange(latest_, {})});
  }
  has_work_.notify_one();
  try {
    if (!thread_.joinable()) thread_ = std::jthread{std::bind_front(&EarlyDescriptions::work, this)};
  } catch (const std::system_error&) {  // the next batch tries again
  }
}

std::vector<EarlyDescriptions::Batch> EarlyDescriptions::finished() const {
  const std::lock_guard lock{mutex_};
  return {batches_.begin(), batches_.begin() + static_cast<ptrdiff_t>(finished_)};
}

void EarlyDescriptions::work(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "Descriptions");
  std::unique_lock lock{mutex_};
  while (has_work_.wait(lock, stop, [&] { return finished_ < batches_.size(); }) && !stop.stop_requested()) {
    Batch& batch = batches_[finished_];
    lock.unlock();
    try {
      batch.packed = pack_descriptions(batch.methods.size(), [&](size_t index, Method& spare) -> const Method& {
        return spare = describe(*batch.methods[index]);
      });
    } catch (const std::exception&) {
      return;  // the snapshot meets the same failure, and can report it
    }
    if (finished_ % batches_for_a_huge_page == 0 && snapshot_memory_.size() >= huge_page_bytes)
      populate_soon(
          {std::exchange(snapshot_memory_, snapshot_memory_.subspan(huge_page_bytes)).first(huge_page_bytes)});
    lock.lock();
    ++finished_;
  }
}

}  // namespace mda::jit
