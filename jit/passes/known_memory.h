// The places in memory whose content is known at some point of a walk.
#pragma once

#include <mda/jit/passes/memory_effects.h>

namespace mda::jit::ir {

struct MemoryPlace {
  Alias alias;
  const Node *base, *index;
  int32_t offset;

  static MemoryPlace of(const Node& access);
  bool may_overlap(const MemoryPlace& other) const;
  bool operator==(const MemoryPlace&) const = default;
};

class KnownMemory {
 public:
  // The value that a load would give, if it is known. If not, it is the load's from now on.
  Node* load(Node& load);
  // Returns whether the place holds the value already.
  bool store(const Node& store);

  void forget_all() { cells_.clear(); }
  void forget(const MemoryEffects& effects);
  void keep_shared_with(const KnownMemory& other);

 private:
  struct Cell {
    MemoryPlace place;
    Node* value;
    bool operator==(const Cell&) const = default;
  };

  bool holds(const Cell& cell) const { return std::find(cells_.begin(), cells_.end(), cell) != cells_.end(); }
  void know(const Cell& cell);

  std::vector<Cell> cells_;
};

}  // namespace mda::jit::ir
