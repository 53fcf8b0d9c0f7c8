// For a walk over large data in an order that is known ahead, but that the processor cannot guess.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>

namespace mda {

// Inlined, since GCC drops a call to a function that only prefetches.
[[gnu::always_inline]] inline void prefetch_bytes(const void* start, size_t size) {
  constexpr size_t cache_line = 64, most = 1024;  // the processor follows a longer run by itself
  for (size_t at = 0; at < std::min(size, most); at += cache_line)
    __builtin_prefetch(static_cast<const char*>(start) + at);
}

[[gnu::always_inline]] inline void prefetch_object(const auto& object) { prefetch_bytes(&object, sizeof object); }

[[gnu::always_inline]] inline void prefetch_elements(const auto& array) {
  prefetch_bytes(std::data(array), std::size(array) * sizeof *std::data(array));
}

}  // namespace mda
