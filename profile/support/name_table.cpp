// Open addressing, with linear probing.
#include <mda/profile/support/name_table.h>

#include <utility>

namespace mda {
namespace {

uint32_t hash_of_name(std::string_view name) { return static_cast<uint32_t>(std::hash<std::string_view>{}(name)); }

}  // namespace

size_t NameTable::slot_for(std::string_view name, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  size_t at = hash & mask;
  while (slots_[at].id != Slot::unused && (slots_[at].hash != hash || names_[slots_[at].id] != name))
    at = (at + 1) & mask;
  return at;
}

void NameTable::grow() {
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size())))
    if (slot.id != Slot::unused) slots_[slot_for(names_[slot.id], slot.hash)] = slot;
}

std::optional<uint32_t> NameTable::find(std::string_view name) const {
  const uint32_t id = slots_[slot_for(name, hash_of_name(name))].id;
  return id == Slot::unused ? std::nullopt : std::optional{id};
}

uint32_t NameTable::id_of(std::string_view name) {
  if (2 * names_.size() >= slots_.size()) grow();
  const uint32_t hash = hash_of_name(name);
  Slot& slot = slots_[slot_for(name, hash)];
  if (slot.id == Slot::unused) {
    names_.emplace_back(name);
    slot = {hash, static_cast<uint32_t>(names_.size() - 1)};
  }
  return slot.id;
}

}  // namespace mda
