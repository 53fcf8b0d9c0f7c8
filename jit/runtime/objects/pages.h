// Hints that spare a thread its page faults. None changes what memory holds.
#pragma once

#include <span>
#include <vector>

namespace mda::jit {

inline constexpr size_t huge_page_bytes = size_t{2} << 20;

// For memory that fills from its start. A short run does not get past the part that keeps its small pages.
void prefer_huge_pages(std::span<char> memory);
// Has malloc take the calling thread's next tens of megabytes at once, in huge pages, and not a few pages at a time.
// Returns the first of those pages.
std::span<char> prepare_malloc();
// Faults the pages in on another thread.
enum class Touch : bool { read, write };
void populate_soon(const std::vector<std::span<char>>& ranges, Touch touch = Touch::write);
// The huge page after the one that memory is being filled at, or that malloc would grow in.
std::span<char> page_after(char* next);
std::span<char> page_after_malloc();

}  // namespace mda::jit
