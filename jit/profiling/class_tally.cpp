// The cache of a ClassTally, and the exact totals behind it.
#include <mda/jit/profiling/class_tally.h>

#include <bit>
#include <cstring>

namespace mda::jit {
namespace {

// The cache doubles once it has had this many evictions for each slot, until it fills the bits of the hash.
constexpr size_t evictions_before_growth = 2;
constexpr size_t most_cache_words = (size_t{1} << (32 - ClassTally::hash_shift)) / sizeof(uint64_t);
constexpr uint64_t empty_slot = UINT64_MAX;  // in the place of the classes: no class has this address

}  // namespace

ClassTally::ClassTally(size_t classes, LowMemory& low)
    : low_(low), classes_(classes), slot_words_(std::bit_ceil(1 + (classes + 1) / 2)) {
  if (classes != 0) resize(1);
}

void ClassTally::resize(size_t slots) {
  words_.assign(slots * slot_words_, empty_slot);
  cache_ = {words_.data(), static_cast<uint32_t>((slots - 1) * slot_words_ * sizeof(uint64_t))};
  evictions_ = 0;
}

uint64_t* ClassTally::counter(const ClassList& classes) {
  const auto [entry, is_new] = known_.try_emplace(classes, Known{known_.size(), nullptr});
  if (is_new) entry->second.counter = low_.make<uint64_t>();
  return entry->second.counter;
}

void ClassTally::flush(uint64_t* slot) {
  if (slot[1] == empty_slot || slot[0] == 0) return;
  ClassList classes(classes_);
  std::memcpy(classes.data(), slot + 1, classes_ * sizeof(uint32_t));
  *counter(classes) += std::exchange(slot[0], 0);
}

void ClassTally::flush_all() {
  for (size_t word = 0; word < words_.size(); word += slot_words_) flush(&words_[word]);
}

void ClassTally::count_miss(const ClassList& classes) {
  ++*counter(classes);
  if (const size_t slots = words_.size() / slot_words_;
      evictions_ >= evictions_before_growth * slots && words_.size() < most_cache_words) {
    flush_all();
    resize(2 * slots);
  }
  uint32_t hash = 0;
  for (size_t i = 0; i < classes_; ++i) hash += classes[i] * multiplier(i);
  uint64_t* slot = &words_[(hash >> hash_shift & cache_.offset_mask) / sizeof(uint64_t)];
  if (slot[1] != empty_slot) ++evictions_;
  flush(slot);
  slot[0] = 0;
  std::memcpy(slot + 1, classes.data(), classes_ * sizeof(uint32_t));
}

std::vector<std::pair<ClassTally::ClassList, uint64_t>> ClassTally::totals() {
  flush_all();
  std::vector<std::pair<ClassList, uint64_t>> lists(known_.size());
  for (const auto& [classes, known] : known_) lists[known.rank] = {classes, *known.counter};
  std::erase_if(lists, [](const auto& list) { return list.second == 0; });
  return lists;
}

}  // namespace mda::jit
