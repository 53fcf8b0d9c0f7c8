// Tells the allocations that happen from those that the passes have removed, in their sites' counts.
#include <mda/jit/passes/passes.h>

namespace mda::jit::ir {

// No pass parts an allocation from the probes that follow it.
void count_removed_allocations(Graph& graph, const SiteCounters& counters) {
  if (!counters.counts_allocations) return;
  for (Block* block : graph.blocks) {
    const Node* allocation = nullptr;
    bool removed = false;
    for (Node* node : block->nodes) {
      if (node->is_allocation()) allocation = node;
      if (node->op != Op::probe || node->as<Probe>().of != Probe::Of::site_counter) continue;
      const auto site = counters.allocations.find({node->at.scope->method, node->at.bci});
      if (site == counters.allocations.end()) continue;
      const bool counts_objects = node->in.empty();
      if (counts_objects) {
        removed = allocation == nullptr || allocation->at != node->at;
        allocation = nullptr;
      }
      SiteCounters::Allocated& into = removed ? site->second->removed : site->second->on_heap;
      node->as<Probe>().counter = counts_objects ? &into.objects : &into.array_bytes;
    }
  }
}

}  // namespace mda::jit::ir
