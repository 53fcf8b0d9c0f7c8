// Finds the old objects that point at young ones, from the cards that stores have marked.
#pragma once

#include <mda/jit/runtime/heap/space.h>

#include <functional>

namespace mda::jit {

struct PointersToYoung {
  std::vector<Object**> slots;
  std::vector<Object*> references;  // each a java.lang.ref.Reference, whose referent is not among the slots
};

// Cleans the cards in use. Other threads may share the search, but `found` runs on this one and never meanwhile.
void scan_dirty_cards(Space& space, const std::function<void(const PointersToYoung&)>& found);

}  // namespace mda::jit
