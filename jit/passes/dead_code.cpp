// Removes phis that merge nothing, and nodes that nothing needs.
#include <mda/jit/passes/passes.h>

namespace mda::jit::ir {
namespace {

Node* only_input(Node* phi) {
  Node* only = nullptr;
  for (Node*& input : phi->in) {
    if (resolve(input) == phi || input == only) continue;
    if (only != nullptr) return nullptr;
    only = input;
  }
  return only;
}

}  // namespace

void remove_trivial_phis(Graph& graph) {
  bool any = false;
  for (bool changed = true; changed; any |= changed) {
    changed = false;
    for (Block* block : graph.blocks)
      for (Node* phi : block->phis)
        if (phi->replacement == nullptr) changed |= (phi->replacement = only_input(phi)) != nullptr;
  }
  if (any) apply_replacements(graph);
}

void remove_dead_code(Graph& graph) {
  List<bool> live(graph.node_count(), false, graph.arena);
  List<const Node*> work(graph.arena);
  const StateWalk states{graph};
  const auto mark = [&](const Node* node) {
    if (!live[node->id]) work.push_back(node);
    live[node->id] = true;
  };
  for (Block* block : graph.blocks) {
    for (const Node* node : block->nodes)
      if (has_trait(node->op, trait_effect)) mark(node);
    states.visit_once(block->loop_entry, mark);
  }
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    for (const Node* input : node->in) mark(input);
    if (node->site != nullptr) states.visit_once(node->site->state, mark);
  }
  const auto is_dead = [&](const Node* node) { return !live[node->id]; };
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

}  // namespace mda::jit::ir
