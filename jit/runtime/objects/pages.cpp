// Each is advice to the kernel, which may ignore it.
#include <mda/jit/runtime/objects/pages.h>

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <system_error>
#include <thread>

namespace mda::jit {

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
void prepare_malloc() {
  constexpr size_t mapped_apart = 31 << 20, block = 30 << 20;
  void* volatile apart = std::malloc(mapped_apart);
  std::free(apart);
  char* volatile blocks[] = {static_cast<char*>(std::malloc(block)), static_cast<char*>(std::malloc(block))};
  for (char* start : blocks)
    if (start != nullptr) prefer_huge_pages({start, block});
  for (char* start : blocks) std::free(start);
}

void populate_soon(std::vector<std::span<char>> ranges) {
  try {
    // In steps, since no mapping of the process can change during one.
    std::thread{[ranges = std::move(ranges)] {
      for (const std::span<char> pages : ranges)
        for (size_t at = 0; at < pages.size(); at += huge_page_bytes)
          madvise(pages.data() + at, std::min(huge_page_bytes, pages.size() - at), MADV_POPULATE_WRITE);
    }}.detach();
  } catch (const std::system_error&) {  // the pages then come when they are needed
  }
}

}  // namespace mda::jit
