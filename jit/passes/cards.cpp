// Finds the stores of references that the collector need not hear of.
#include <mda/jit/passes/passes.h>

namespace mda::jit::ir {

void skip_needless_cards(Graph& graph) {
  for (const Block* block : graph.blocks) {
    const Node* young = nullptr;  // allocated since the last chance of a collection
    for (Node* node : block->nodes) {
      if (node->op == Op::store && node->address()[0] == young) node->as<Access>().marks_card = false;
      if (node->is_allocation())
        young = node;
      else if (node->site != nullptr && resumes(node->site->kind))
        young = nullptr;
    }
  }
}

}  // namespace mda::jit::ir
