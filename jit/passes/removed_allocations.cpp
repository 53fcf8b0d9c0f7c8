// Tells the allocations that happen from those that the passes have removed, in their sites' counts.
#include <mda/jit/passes/passes.h>

namespace mda::jit::ir {

// No pass parts an allocation from the probes that follow it.
void count_removed_allocations(Graph& graph) {
  for (Block* block : graph.blocks) {
    const Node* allocation = nullptr;
    bool removed = false;
    for (Node* node : block->nodes) {
      if (node->is_allocation()) allocation = node;
      if (node->op != Op::probe || node->as<Probe>().of != Probe::Of::allocation) continue;
      // The count of objects comes first, and that of an array's bytes has an amount.
      if (node->in.empty()) removed = allocation == nullptr || std::exchange(allocation, nullptr)->at != node->at;
      if (removed) node->as<Probe>().counter = SiteCounters::Allocations::when_removed(node->as<Probe>().counter);
    }
  }
}

}  // namespace mda::jit::ir
