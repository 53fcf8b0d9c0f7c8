// Identity hash codes. An object has no room for one, so a card has a small table of those that have been asked for in
// it. They follow the order of asking and not addresses, so a program that is deterministic otherwise gets the same
// ones in every run.
#pragma once

#include <mda/jit/runtime/heap/collection.h>

#include <mutex>

namespace mda::jit {

class IdentityHashes final : public WeakTable {
 public:
  explicit IdentityHashes(const Space& space);

  // Never a safepoint.
  int32_t of(const Object* object) {
    if (object == nullptr) return 0;
    const uint32_t serial = find(object);
    return hash_of(serial != 0 ? serial : assign(object));
  }

  size_t bytes() const { return bytes_; }
  // A collection must come before the tables grow large with dead objects.
  bool wants_collection() const { return bytes_ > bytes_after_sweep_ + most_growth; }
  void sweep(bool whole, const FateOf& fate_of) override;

 private:
  static constexpr size_t most_growth = 8 << 20;

  // A table is its size, then that many entries. An entry is 0, or a serial number above the object's word in the card.
  using Entry = std::atomic<uint32_t>;

  static int32_t hash_of(uint32_t serial) {
    uint64_t mixed = serial * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 31) * 0xbf58476d1ce4e5b9;
    return std::max(static_cast<int32_t>(mixed >> 33), 1);
  }
  // The word's entry, or the empty one that it would get; null if the table is full.
  static Entry* entry_in(Entry* table, size_t word) {
    const size_t size = table[0].load(std::memory_order_relaxed);
    for (size_t tries = 0; tries < size; ++tries) {
      Entry& entry = table[1 + ((word * size / card_words + tries) & (size - 1))];
      if (const uint32_t held = entry.load(std::memory_order_relaxed); held == 0 || held % card_words == word)
        return &entry;
    }
    return nullptr;
  }
  // Its serial number, or 0.
  uint32_t find(const Object* object) const {
    const size_t word = space_.word_of(object) % card_words;
    Entry* table = tables_[space_.card_of(object)].load(std::memory_order_acquire);
    const Entry* entry = table != nullptr ? entry_in(table, word) : nullptr;
    const uint32_t held = entry != nullptr ? entry->load(std::memory_order_relaxed) : 0;
    return held % card_words == word ? held / card_words : 0;
  }

  uint32_t assign(const Object* object);
  void add(const Object* object, uint32_t serial, bool is_young);
  Entry* new_table(uint32_t size);
  void free_outgrown();

  const Space& space_;
  std::atomic<Entry*>* const tables_;  // by card
  std::mutex mutex_;
  std::vector<size_t> young_cards_, old_cards_;  // that have one
  std::vector<Entry*> outgrown_;                 // readers take no lock, so these stay until the next collection
  uint32_t last_serial_ = 0;
  std::atomic<size_t> bytes_ = 0;
  size_t bytes_after_sweep_ = 0;
};

}  // namespace mda::jit
