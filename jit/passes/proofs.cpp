// Ends all hoisting: leaves each load and guard where it is, and drops what only let them move.
#include <mda/jit/passes/passes.h>

namespace mda::jit::ir {

void drop_proofs(Graph& graph) {
  for (Block* block : graph.blocks) {
    block->loop_entry = nullptr;
    for (Node* node : block->nodes) {
      if (node->op == Op::checked)
        node->replacement = node->in[0];
      else if (node->op == Op::guard)
        node->type = Type::none;
      else if (node->type == Type::proof)
        node->replacement = graph.evident();
    }
  }
  graph.has_proofs = false;
  apply_replacements(graph);
  remove_trivial_phis(graph);
}

}  // namespace mda::jit::ir
