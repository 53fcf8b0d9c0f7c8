// How often one site saw each list of classes. Generated code counts in a cache that a hash of the list indexes, so a
// site with many classes costs no more than one with few, and has no branch to mispredict.
#pragma once

#include <mda/jit/runtime/threads/counters.h>

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace mda::jit {

// It must lie among the Counters, and each thread has a cache of its own. It needs the VM's lock.
class ClassTally {
 public:
  using ClassList = std::vector<uint32_t>;  // addresses; 0 stands for null

  // The slot of a list starts at `empty_slot() + slots + (hash >> hash_shift & offset_mask)`. It holds the count, then
  // the classes.
  struct Cache {
    uintptr_t slots = 0;
    uint32_t offset_mask = 0;
  };
  static constexpr int hash_shift = 13;
  static constexpr size_t classes_offset = sizeof(uint64_t);
  // The hash is the sum of each class times the multiplier of its position.
  static constexpr uint32_t multiplier(size_t position) {
    return static_cast<uint32_t>((position * position + 1) * 0x9e3779b97f4a7c15 >> 32) | 1;
  }

  ClassTally(size_t classes, LowMemory& low);

  const Cache& cache() const { return cache_; }
  // What a thread finds before its first miss. It is in low memory.
  const uint64_t* empty_slot() const { return empty_slot_; }
  // Counts a list that is not in its slot, and puts it there.
  void count_miss(const ClassList& classes, ptrdiff_t copy);
  // A counter for code that knows the whole list.
  uint64_t* counter(const ClassList& classes);
  // Moves the counts of the caches, whose threads are stopped, to their counters.
  void flush_all();
  // The lists that were seen, in the order in which they first were, as the Counters were last summed.
  std::vector<std::pair<ClassList, uint64_t>> totals();

 private:
  struct Known {
    size_t rank;
    uint64_t* counter;
  };

  struct Slots {
    std::vector<uint64_t> words;
    size_t evictions = 0;
  };

  void flush(uint64_t* slot, ptrdiff_t copy);
  void flush(Slots& slots, ptrdiff_t copy);

  Cache cache_;
  LowMemory& low_;
  size_t classes_, slot_words_;
  const uint64_t* empty_slot_;
  std::map<ptrdiff_t, Slots> by_copy_;
  std::map<ClassList, Known> known_;
};

}  // namespace mda::jit
