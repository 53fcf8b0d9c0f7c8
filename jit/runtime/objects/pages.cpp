// Each is advice to the kernel, which may ignore it.
#include <mda/jit/runtime/objects/pages.h>

#include <pthread.h>
#include <sys/mman.h>

#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

namespace mda::jit {
namespace {

class Populator {
 public:
  void add(const std::vector<std::span<char>>& ranges, int advice) {
    std::unique_lock lock{mutex_};
    try {
      if (!has_thread_) std::thread{&Populator::work, this}.detach();
    } catch (const std::system_error&) {
      return;  // the pages then come when they are needed
    }
    has_thread_ = true;
    for (const std::span<char> pages : ranges) wanted_.emplace_back(pages, advice);
    lock.unlock();
    has_work_.notify_one();
  }

 private:
  // In steps, since no mapping of the process can change during one, and so that a long range holds up no short one.
  [[noreturn]] void work() {
    pthread_setname_np(pthread_self(), "Pages");
    for (std::unique_lock lock{mutex_};; lock.lock()) {
      has_work_.wait(lock, [&] { return !wanted_.empty(); });
      const auto [pages, advice] = wanted_.front();
      wanted_.pop_front();
      if (pages.size() > huge_page_bytes) wanted_.emplace_back(pages.subspan(huge_page_bytes), advice);
      lock.unlock();
      madvise(pages.data(), std::min(huge_page_bytes, pages.size()), advice);
    }
  }

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<std::pair<std::span<char>, int>> wanted_;
  bool has_thread_ = false;
};

}  // namespace

std::span<char> page_after(char* next) {
  return {reinterpret_cast<char*>((reinterpret_cast<uintptr_t>(next) | (huge_page_bytes - 1)) + 1), huge_page_bytes};
}

std::span<char> page_after_malloc() {
  constexpr size_t larger_than_any_gap = 1 << 20;
  char* volatile top = static_cast<char*>(std::malloc(larger_than_any_gap));
  const std::span<char> page = page_after(top);
  std::free(top);
  return page;
}

void prefer_huge_pages(std::span<char> memory) {
  const auto skipped = static_cast<size_t>(page_after(memory.data() + huge_page_bytes / 2).data() - memory.data());
  if (skipped < memory.size()) madvise(memory.data() + skipped, memory.size() - skipped, MADV_HUGEPAGE);
}

// Once malloc has freed a block that it had mapped apart, it serves that size from its heap, and keeps twice as much.
std::span<char> prepare_malloc() {
  constexpr size_t mapped_apart = 31 << 20, block = 30 << 20;
  void* volatile apart = std::malloc(mapped_apart);
  std::free(apart);
  char* volatile blocks[] = {static_cast<char*>(std::malloc(block)), static_cast<char*>(std::malloc(block))};
  for (char* start : blocks)
    if (start != nullptr) prefer_huge_pages({start, block});
  const std::span<char> pages =
      blocks[0] != nullptr ? std::span{page_after(blocks[0]).data(), block - huge_page_bytes} : std::span<char>{};
  for (char* start : blocks) std::free(start);
  return pages;
}

void populate_soon(const std::vector<std::span<char>>& ranges, Touch touch) {
  static Populator& populator = *new Populator;  // its thread outlasts the program's end
  populator.add(ranges, touch == Touch::write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
}

}  // namespace mda::jit
