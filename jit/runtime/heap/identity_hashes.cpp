// Gives out hash codes, and keeps them with their objects as those move.
#include <mda/jit/runtime/heap/identity_hashes.h>

namespace mda::jit {
namespace {

constexpr uint32_t highest_serial = UINT32_MAX / card_words, least_table_size = 4;

// With what the allocator and the lists of cards take for it.
size_t table_bytes(size_t size) { return sizeof(uint32_t) * size + 4 * sizeof(void*); }

}  // namespace

IdentityHashes::IdentityHashes(const Space& space)
    : space_(space),
      tables_(reinterpret_cast<std::atomic<Entry*>*>(reserve_memory(space.reserved_cards * sizeof(Entry*)))) {}

IdentityHashes::Entry* IdentityHashes::new_table(uint32_t size) {
  bytes_ += table_bytes(size);
  return new Entry[1 + size]{size};
}

void IdentityHashes::free_outgrown() {
  for (Entry* table : outgrown_) {
    bytes_ -= table_bytes(table[0]);
    delete[] table;
  }
  outgrown_.clear();
}

void IdentityHashes::add(const Object* object, uint32_t serial, bool is_young) {
  const size_t card = space_.card_of(object), word = space_.word_of(object) % card_words;
  Entry* table = tables_[card];
  if (table == nullptr) {
    table = new_table(least_table_size);
    (is_young ? young_cards_ : old_cards_).push_back(card);
  } else if (entry_in(table, word) == nullptr) {
    const std::span<const Entry> full{table + 1, table[0]};
    outgrown_.push_back(std::exchange(table, new_table(2 * table[0])));
    for (const uint32_t held : full) entry_in(table, held % card_words)->store(held, std::memory_order_relaxed);
  }
  entry_in(table, word)->store(static_cast<uint32_t>(serial * card_words + word), std::memory_order_relaxed);
  tables_[card].store(table, std::memory_order_release);
}

uint32_t IdentityHashes::assign(const Object* object) {
  const std::lock_guard lock{mutex_};
  if (const uint32_t serial = find(object); serial != 0) return serial;
  last_serial_ = last_serial_ % highest_serial + 1;
  add(object, last_serial_, is_young(space_.age_of(object)));
  return last_serial_;
}

void IdentityHashes::sweep(bool whole, const FateOf& fate_of) {
  // All are taken out first, since an object may move to a card whose turn is still to come.
  std::vector<std::pair<size_t, Entry*>> swept;
  const auto take = [&](std::vector<size_t>& cards) {
    for (const size_t card : std::exchange(cards, {})) swept.emplace_back(card, tables_[card].exchange(nullptr));
  };
  take(young_cards_);
  if (whole) take(old_cards_);
  for (const auto& [card, table] : swept) {
    for (const uint32_t held : std::span<const Entry>{table + 1, table[0]}) {
      if (held == 0) continue;
      const Fate fate = fate_of(reinterpret_cast<Object*>(space_.start_of(card) + held % card_words * word_size));
      if (fate.object != nullptr) add(fate.object, held / card_words, fate.is_young);
    }
    outgrown_.push_back(table);
    free_outgrown();
  }
  free_outgrown();
  bytes_after_sweep_ = bytes_;
}

}  // namespace mda::jit
