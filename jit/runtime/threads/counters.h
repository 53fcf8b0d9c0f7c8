// Memory of which each thread has a copy, so that a count is one plain add and none is ever lost. Generated code
// reaches its thread's copy through the gs segment. The original holds the sums, and all that is not counted.
#pragma once

#include <mda/jit/runtime/objects/low_memory.h>
#include <mda/jit/runtime/objects/pages.h>

#include <atomic>
#include <vector>

namespace mda::jit {

class Counters {
 public:
  static constexpr size_t capacity = size_t{128} << 20;

  Counters() { prefer_huge_pages(memory_.unused()); }
  LowMemory& memory() { return memory_; }

  // The distance from the original to a new copy, which is all zeros and lasts for ever. The VM's lock guards the rest.
  ptrdiff_t add_copy();
  // Sets each word that any copy has counted to the sum of all copies.
  void sum(std::span<uint64_t> words) const;
  void sum_all();
  int64_t total(std::span<uint64_t> words) const;  // of all those sums
  // In every copy, before the words are used for something else.
  void clear(std::span<uint64_t> words) const;

  template <class T>
  static T& in_copy(T& original, ptrdiff_t copy) {
    return *reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(&original) + static_cast<uintptr_t>(copy));
  }
  // Only one thread at a time may add to a copy.
  static void add(uint64_t& original, ptrdiff_t copy, uint64_t amount) {
    const std::atomic_ref word{in_copy(original, copy)};
    word.store(word.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
  }

 private:
  LowMemory memory_{capacity};
  std::vector<ptrdiff_t> copies_;
};

}  // namespace mda::jit
