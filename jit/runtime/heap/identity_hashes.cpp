// Gives out hash codes, and keeps them with their objects as those move.
#include <mda/jit/runtime/heap/identity_hashes.h>

#include <bit>

namespace mda::jit {
namespace {

constexpr int widest_shift = 4;
static_assert(card_words << IdentityHashes::hash_bits == size_t{1} << 32);

// With what the allocator and the lists of cards take for it.
size_t table_bytes(size_t size) { return sizeof(uint32_t) * size + 4 * sizeof(void*); }

// Each step can be undone, so no two serial numbers give the same, and none but 0 gives 0.
uint32_t hash_of(uint32_t serial) {
  for (const uint32_t odd : {0x9e3779b1U, 0x85ebca6bU}) {
    serial = serial * odd & IdentityHashes::highest;
    serial ^= serial >> IdentityHashes::hash_bits / 2;
  }
  return serial;
}

}  // namespace

IdentityHashes::IdentityHashes(const Space& space)
    : space_(space),
      links_(reinterpret_cast<std::atomic<intptr_t>*>(reserve_memory(space.reserved_cards * sizeof(intptr_t)))) {}

IdentityHashes::Table IdentityHashes::new_table(int shift) {
  const size_t size = card_words >> shift;
  bytes_ += table_bytes(size);
  const intptr_t distance = reinterpret_cast<intptr_t>(new Entry[size]{}) - reinterpret_cast<intptr_t>(no_entries);
  return {distance << shift_bits | shift};
}

void IdentityHashes::free_outgrown() {
  for (const Table table : outgrown_) {
    bytes_ -= table_bytes(table.entries().size());
    delete[] table.entries().data();
  }
  outgrown_.clear();
}

void IdentityHashes::add(const Object* object, uint32_t hash, bool is_young) {
  const size_t card = space_.card_of(object), word = space_.word_of(object) % card_words;
  Table table{links_[card].load(std::memory_order_relaxed)};
  if (table.link == 0) {
    table = new_table(widest_shift);
    (is_young ? young_cards_ : old_cards_).push_back(card);
  } else if (const uint32_t rival = table.entry_for(word).load(std::memory_order_relaxed); rival != 0) {
    const std::span<const Entry> before = outgrown_.emplace_back(table).entries();
    // So that neighbours as near as these two will not meet either.
    const size_t other = rival % card_words, distance = std::max(word, other) - std::min(word, other);
    table = new_table(static_cast<int>(std::bit_width(distance)) - 1);
    for (const Entry& entry : before)
      if (const uint32_t held = entry.load(std::memory_order_relaxed); held != 0)
        table.entry_for(held % card_words).store(held, std::memory_order_relaxed);
  }
  table.entry_for(word).store(static_cast<uint32_t>(hash * card_words + word), std::memory_order_relaxed);
  links_[card].store(table.link, std::memory_order_release);
}

uint32_t IdentityHashes::assign(const Object* object) {
  const std::lock_guard lock{mutex_};
  if (const uint32_t hash = find(object); hash != 0) return hash;
  last_serial_ = last_serial_ % highest + 1;
  const uint32_t hash = hash_of(last_serial_);
  add(object, hash, is_young(space_.age_of(object)));
  return hash;
}

void IdentityHashes::sweep(bool whole, const FateOf& fate_of) {
  // All are taken out first, since an object may move to a card whose turn is still to come.
  std::vector<std::pair<size_t, Table>> swept;
  const auto take = [&](std::vector<size_t>& cards) {
    for (const size_t card : std::exchange(cards, {})) swept.emplace_back(card, Table{links_[card].exchange(0)});
  };
  take(young_cards_);
  if (whole) take(old_cards_);
  for (const auto& [card, table] : swept) {
    for (const uint32_t held : table.entries()) {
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
