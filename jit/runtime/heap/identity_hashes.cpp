// Gives out hash codes, and keeps them with their objects as those move.
#include <mda/jit/runtime/heap/identity_hashes.h>

#include <bit>

namespace mda::jit {

// Returns the table that it had.
std::unique_ptr<IdentityHashes::Table> IdentityHashes::Generation::start_afresh() {
  constexpr size_t least_entries = 64;
  std::unique_ptr<Table> earlier = tables.empty() ? nullptr : std::move(tables.back());
  tables.clear();
  current = tables
                .emplace_back(std::make_unique<Table>(earlier ? std::max(least_entries, std::bit_ceil(earlier->count))
                                                              : least_entries))
                .get();
  return earlier;
}

void IdentityHashes::Generation::add(const Object* object, int32_t hash) {
  const auto put = [](Table& table, const Object* key, int32_t value) {
    Entry& entry = table.find(key);
    entry.hash = value;
    entry.object.store(key, std::memory_order_release);
    ++table.count;
  };
  if (const Table& full = *tables.back(); 2 * full.count >= full.entries.size()) {
    Table& grown = *tables.emplace_back(std::make_unique<Table>(2 * full.entries.size()));
    for (const Entry& entry : full.entries)
      if (const Object* held = entry.object) put(grown, held, entry.hash);
    current = &grown;
  }
  put(*tables.back(), object, hash);
}

int32_t IdentityHashes::assign(Generation& generation, const Object* object) {
  const std::lock_guard lock{mutex_};
  if (const Entry& entry = generation.tables.back()->find(object); entry.object == object) return entry.hash;
  uint64_t mixed = ++assigned_ * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 31) * 0xbf58476d1ce4e5b9;
  const auto hash = std::max(static_cast<int32_t>(mixed >> 33), 1);
  generation.add(object, hash);
  return hash;
}

void IdentityHashes::sweep(bool whole, const FateOf& fate_of) {
  assigned_at_sweep_ = assigned_;
  const std::unique_ptr<Table> swept[] = {young_.start_afresh(), whole ? old_.start_afresh() : nullptr};
  for (const auto& table : swept) {
    if (table == nullptr) continue;
    for (const Entry& entry : table->entries) {
      if (entry.object == nullptr) continue;
      if (const Fate fate = fate_of(const_cast<Object*>(entry.object.load())); fate.object != nullptr)
        (fate.is_young ? young_ : old_).add(fate.object, entry.hash);
    }
  }
  for (Generation* generation : {&young_, &old_})
    generation->tables.erase(generation->tables.begin(), generation->tables.end() - 1);
}

}  // namespace mda::jit
