// Finds the stores of references that the collector need not hear of.
#include <mda/jit/passes/passes.h>

#include <algorithm>

namespace mda::jit::ir {

void skip_needless_cards(Graph& graph) {
  constexpr size_t most_marked = 16;
  List<const Node*> marked(graph.arena);  // like `young`, since the last chance of a collection
  for (const Block* block : graph.blocks) {
    const Node* young = nullptr;
    marked.clear();
    for (Node* node : block->nodes) {
      if (node->op == Op::store && !node->in[0]->is_constant()) {
        const Node* base = node->address()[0];
        Card& card = node->as<Access>().card;
        if (base == young || (card == Card::of_object && std::ranges::count(marked, base) != 0)) card = Card::none;
        if (card == Card::of_object && !base->is_constant() && marked.size() < most_marked) marked.push_back(base);
      }
      if (node->site == nullptr || !resumes(node->site->kind)) continue;
      young = node->is_allocation() ? node : nullptr;
      marked.clear();
    }
  }
}

}  // namespace mda::jit::ir
