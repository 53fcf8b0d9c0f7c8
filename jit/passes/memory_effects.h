// What memory each loop may change.
#pragma once

#include <mda/jit/ir/graph.h>

#include <algorithm>

namespace mda::jit::ir {

struct MemoryEffects {
  bool everything = false;
  std::vector<Alias> stored;

  bool may_change(Alias alias) const {
    const auto stores_to = [&](Alias each) { return std::find(stored.begin(), stored.end(), each) != stored.end(); };
    return alias != Alias::immutable && (everything || alias == Alias::fresh || stores_to(alias) ||
                                         (is_in_buffers(alias) && stores_to(Alias::buffer)));
  }
};

// By Loop::index.
inline std::vector<MemoryEffects> loop_effects(const Graph& graph) {
  std::vector<MemoryEffects> effects(graph.loops.size());
  for (const Block* block : graph.blocks) {
    if (block->loop == nullptr) continue;
    for (const Node* node : block->nodes) {
      if (node->op != Op::store && !node->clobbers_memory()) continue;
      for (const Loop* loop = block->loop; loop != nullptr; loop = loop->parent) {
        MemoryEffects& known = effects[loop->index];
        if (node->clobbers_memory())
          known.everything = true;
        else if (!known.may_change(node->as<Access>().alias))
          known.stored.push_back(node->as<Access>().alias);
      }
    }
  }
  return effects;
}

}  // namespace mda::jit::ir
