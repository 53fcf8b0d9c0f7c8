// Identity hash codes. An object has no room for one, so a table holds those that have been asked for. They follow the
// order of asking and not addresses, so a program that is deterministic otherwise gets the same ones in every run.
#pragma once

#include <mda/jit/runtime/heap/collection.h>

#include <memory>
#include <mutex>

namespace mda::jit {

class IdentityHashes final : public WeakTable {
 public:
  explicit IdentityHashes(const Space& space) : space_(space) {}

  // Never a safepoint.
  int32_t of(const Object* object) {
    if (object == nullptr) return 0;
    Generation& generation = is_young(space_.age_of(object)) ? young_ : old_;
    const Entry& entry = generation.current.load(std::memory_order_acquire)->find(object);
    return entry.object.load(std::memory_order_acquire) == object ? entry.hash : assign(generation, object);
  }

  // The tables are no part of the heap, so a collection must come before they grow large with dead objects.
  bool wants_collection() const { return assigned_ - assigned_at_sweep_ > most_between_sweeps; }
  void sweep(bool whole, const FateOf& fate_of) override;

 private:
  static constexpr uint64_t most_between_sweeps = 200'000;

  struct Entry {
    std::atomic<const Object*> object;
    int32_t hash;
  };
  struct Table {
    explicit Table(size_t size) : entries(size) {}
    // The object's entry, or the empty one that it would get.
    Entry& find(const Object* object) {
      for (size_t index = reinterpret_cast<uintptr_t>(object) * 0x9e3779b97f4a7c15 >> 32;; ++index) {
        Entry& entry = entries[index & (entries.size() - 1)];
        if (const Object* held = entry.object.load(std::memory_order_relaxed); held == object || held == nullptr)
          return entry;
      }
    }
    std::vector<Entry> entries;
    size_t count = 0;
  };
  // Readers take no lock, so a table that has been outgrown stays until the next collection.
  struct Generation {
    Generation() { start_afresh(); }
    std::unique_ptr<Table> start_afresh();
    void add(const Object* object, int32_t hash);

    std::vector<std::unique_ptr<Table>> tables;
    std::atomic<Table*> current;
  };

  int32_t assign(Generation& generation, const Object* object);

  const Space& space_;
  std::mutex mutex_;
  Generation young_, old_;
  std::atomic<uint64_t> assigned_ = 0;
  uint64_t assigned_at_sweep_ = 0;
};

}  // namespace mda::jit
