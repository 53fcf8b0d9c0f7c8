// The cache of a ClassTally, and the exact totals behind it.
#include <mda/jit/profiling/class_tally.h>

#include <bit>
#include <cstring>

namespace mda::jit {
namespace {

// The cache doubles once it has had this many evictions for each slot, until it fills the bits of the hash.
constexpr size_t evictions_before_growth = 2;
constexpr size_t most_cache_words = (size_t{1} << (32 - ClassTally::hash_shift)) / sizeof(uint64_t);
constexpr uint64_t no_classes = UINT64_MAX;  // in the place of the classes: no class has this address

}  // namespace

ClassTally::ClassTally(size_t classes, LowMemory& low)
    : low_(low), classes_(classes), slot_words_(std::bit_ceil(1 + (classes + 1) / 2)) {
  const auto empty = low.make_array<uint64_t>(slot_words_);
  std::fill(empty.begin(), empty.end(), no_classes);
  empty_slot_ = empty.data();
}

uint64_t* ClassTally::counter(const ClassList& classes) {
  const auto [entry, is_new] = known_.try_emplace(classes, Known{known_.size(), nullptr});
  if (is_new) entry->second.counter = low_.make<uint64_t>();
  return entry->second.counter;
}

void ClassTally::flush(uint64_t* slot, ptrdiff_t copy) {
  if (slot[1] == no_classes || slot[0] == 0) return;
  ClassList classes(classes_);
  std::memcpy(classes.data(), slot + 1, classes_ * sizeof(uint32_t));
  Counters::add(*counter(classes), copy, std::exchange(slot[0], 0));
}

void ClassTally::flush(Slots& slots, ptrdiff_t copy) {
  for (size_t word = 0; word < slots.words.size(); word += slot_words_) flush(&slots.words[word], copy);
}

void ClassTally::flush_all() {
  for (auto& [copy, slots] : by_copy_) flush(slots, copy);
}

void ClassTally::count_miss(const ClassList& classes, ptrdiff_t copy) {
  Counters::add(*counter(classes), copy, 1);
  Slots& own = by_copy_[copy];
  Cache& cache = Counters::in_copy(cache_, copy);
  if (const size_t size = own.words.size();
      own.evictions >= evictions_before_growth * size / slot_words_ && size < most_cache_words) {
    flush(own, copy);
    own = {std::vector<uint64_t>(std::max(2 * size, slot_words_), no_classes)};
    cache = {reinterpret_cast<uintptr_t>(own.words.data()) - reinterpret_cast<uintptr_t>(empty_slot_),
             static_cast<uint32_t>((own.words.size() - slot_words_) * sizeof(uint64_t))};
  }
  uint32_t hash = 0;
  for (size_t i = 0; i < classes_; ++i) hash += classes[i] * multiplier(i);
  uint64_t* slot = &own.words[(hash >> hash_shift & cache.offset_mask) / sizeof(uint64_t)];
  if (slot[1] != no_classes) ++own.evictions;
  flush(slot, copy);
  slot[0] = 0;
  std::memcpy(slot + 1, classes.data(), classes_ * sizeof(uint32_t));
}

std::vector<std::pair<ClassTally::ClassList, uint64_t>> ClassTally::totals() {
  std::vector<std::pair<ClassList, uint64_t>> lists(known_.size());
  for (const auto& [classes, known] : known_) lists[known.rank] = {classes, *known.counter};
  std::erase_if(lists, [](const auto& list) { return list.second == 0; });
  return lists;
}

}  // namespace mda::jit
