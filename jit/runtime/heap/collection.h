// What the two collectors share: their roots, the tables that follow objects without keeping them, and references.
#pragma once

#include <mda/jit/runtime/heap/space.h>

#include <algorithm>
#include <cstring>
#include <functional>

namespace mda::jit {

// What became of an object.
struct Fate {
  Object* object;  // null if it died
  bool is_young;
};
using FateOf = std::function<Fate(Object*)>;

class WeakTable {
 public:
  virtual ~WeakTable() = default;
  // Must not look into any object. Unless `whole`, nothing has happened to those that were old.
  virtual void sweep(bool whole, const FateOf& fate_of) = 0;
};

struct Collection {
  std::vector<Object*> pinned;            // each once, in a young collection
  std::vector<std::span<Object*>> slots;  // of objects that may move
  std::span<WeakTable* const> weak_tables;
  std::vector<Object*>& finalizable;  // whose finalizers are still to run; the old ones come first
  size_t& old_finalizable;
  bool clears_soft_references = false;
  bool promotes_all = false;  // in a young collection
  // In a whole collection: those that live only if they are reached, and what is pinned only if it lives.
  std::span<ClassRoots* const> classes{};
  std::vector<Object*> pinned_if_alive{};  // afterwards, those that do

  // Results, as they lie afterwards.
  std::vector<Object*> cleared_references{}, to_finalize{};
};

// Copies what lives in the young generation, but for what is pinned or large. `promoted` is where old objects go next.
void collect_young(Space& space, Collection& collection, Extent& promoted);
// Marks all that lives, and slides it together between the pinned objects. Afterwards everything is old.
void collect_whole(Space& space, Collection& collection);

// Never copied, as that would cost more than the gaps that it leaves.
inline constexpr size_t large_object_bytes = 32 << 10;

// To a lower address, or apart. Most objects are too short to repay a call.
inline void copy_words(void* to, const void* from, size_t bytes) {
  constexpr size_t longest_inline = 128;
  if (bytes > longest_inline) return void(std::memmove(to, from, bytes));
  for (size_t at = 0; at < bytes; at += word_size) {
    uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(from) + at, word_size);
    asm("" : "+r"(word));  // or the loop becomes a call again
    std::memcpy(static_cast<char*>(to) + at, &word, word_size);
  }
}

inline Object*& slot_at(Object& object, size_t offset) {
  return *reinterpret_cast<Object**>(reinterpret_cast<char*>(&object) + offset);
}
inline std::span<Object*> slots_of(Array& array) {
  return {&slot_at(array, array_data_offset), static_cast<size_t>(array.length)};
}

// What a collector does once it has traced from the roots, in the order that Java prescribes. It supplies
// `discovered`, the references that it has scanned; class_of(); is_live(); and keep(), which traces from more slots.
template <class Collector>
void process_references(Collector& collector, Collection& collection, size_t first_finalizable) {
  const auto clear_dead = [&](bool phantoms_too) {
    for (Object* reference : collector.discovered) {
      const Klass& klass = Collector::class_of(reference);
      Object*& referent = slot_at(*reference, klass.referent_offset);
      if (referent == nullptr || collector.is_live(referent) ||
          (klass.strength == Klass::Strength::phantom && !phantoms_too))
        continue;
      referent = nullptr;
      collection.cleared_references.push_back(reference);
    }
  };
  clear_dead(false);
  auto& finalizable = collection.finalizable;
  const auto dead = std::stable_partition(finalizable.begin() + static_cast<ptrdiff_t>(first_finalizable),
                                          finalizable.end(), [&](Object* object) { return collector.is_live(object); });
  collection.to_finalize.assign(dead, finalizable.end());
  finalizable.erase(dead, finalizable.end());
  collector.keep(collection.to_finalize);
  clear_dead(true);
}

}  // namespace mda::jit
