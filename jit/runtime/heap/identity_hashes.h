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

  // An entry is 0, or a hash above the object's word in the card. Its index is that word, shifted right so far as
  // leaves each object an entry of its own. A card's link holds the distance from `no_entries` to its table above that
  // shift.
  using Entry = std::atomic<uint32_t>;
  static constexpr int hash_bits = 26, shift_bits = 8;
  static constexpr uint32_t highest = (1U << hash_bits) - 1;
  static inline Entry no_entries[card_words];
  // For generated code: where the links would begin, if the heap did at address 0.
  uintptr_t link_of_card_zero() const {
    return reinterpret_cast<uintptr_t>(links_) - reinterpret_cast<uintptr_t>(space_.base) / card_bytes * sizeof *links_;
  }

  // Never a safepoint.
  int32_t of(const Object* object) {
    if (object == nullptr) return 0;
    const uint32_t hash = find(object);
    return static_cast<int32_t>(hash != 0 ? hash : assign(object));
  }

  size_t bytes() const { return bytes_; }
  // A collection must come before the tables grow large with dead objects.
  bool wants_collection() const { return bytes_ > bytes_after_sweep_ + most_growth; }
  void sweep(bool whole, const FateOf& fate_of) override;

 private:
  static constexpr size_t most_growth = 8 << 20;

  struct Table {
    intptr_t link;

    int shift() const { return static_cast<int>(link & ((1 << shift_bits) - 1)); }
    std::span<Entry> entries() const {
      const intptr_t address = reinterpret_cast<intptr_t>(no_entries) + (link >> shift_bits);
      return {from_address<Entry>(static_cast<uint64_t>(address)), card_words >> shift()};
    }
    Entry& entry_for(size_t word) const { return entries()[word >> shift()]; }
  };

  // Its hash, or 0.
  uint32_t find(const Object* object) const {
    const size_t word = space_.word_of(object) % card_words;
    const Table table{links_[space_.card_of(object)].load(std::memory_order_acquire)};
    const uint32_t held = table.entry_for(word).load(std::memory_order_relaxed);
    return held % card_words == word ? held / card_words : 0;
  }

  uint32_t assign(const Object* object);
  void add(const Object* object, uint32_t hash, bool is_young);
  Table new_table(int shift);
  void free_outgrown();

  const Space& space_;
  std::atomic<intptr_t>* const links_;  // by card
  std::mutex mutex_;
  std::vector<size_t> young_cards_, old_cards_;  // that have one
  std::vector<Table> outgrown_;                  // readers take no lock, so these stay until the next collection
  uint32_t last_serial_ = 0;
  std::atomic<size_t> bytes_ = 0;
  size_t bytes_after_sweep_ = 0;
};

}  // namespace mda::jit
