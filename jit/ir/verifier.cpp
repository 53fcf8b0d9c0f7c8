// Checks the rules that the passes and the back end rely on.
#include <mda/jit/passes/passes.h>

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace mda::jit::ir {

void verify(const Graph& graph, std::string_view after) {
  std::vector<bool> placed(graph.node_count()), seen(graph.node_count());
  for (const Block* block : graph.blocks)
    for (const List<Node*>* nodes : {&block->phis, &block->nodes})
      for (const Node* node : *nodes) placed[node->id] = true;

  for (const Block* block : graph.blocks) {
    const auto require = [&](bool holds, std::string_view rule) {
      if (!holds) throw std::logic_error(fmt::format("after {}, B{} breaks the rule that {}", after, block->id, rule));
    };
    const auto require_defined = [&](const Node* value, const Block* where) {
      require(value->replacement == nullptr && value->type != Type::none, "inputs are values");
      require(value->is_constant() || (placed[value->id] && value->block->dominates(*where)),
              "definitions dominate uses");
    };
    require(!block->nodes.empty() && has_trait(block->last()->op, trait_ends_block),
            "a block ends in a jump, branch, return or exit");
    for (const Block* succ : block->succs) {
      require(succ->pred_index(block) < succ->preds.size(), "edges are recorded at both ends");
      require(block->succs.size() == 1 || (succ->preds.size() == 1 && succ->phis.empty()), "no edge is critical");
    }
    for (const Node* phi : block->phis) {
      seen[phi->id] = true;
      require(phi->block == block && phi->in.size() == block->preds.size(), "a phi has an input for each predecessor");
      for (size_t i = 0; i < phi->in.size(); ++i) {
        require(phi->in[i]->type == phi->type, "a phi merges one type");
        require_defined(phi->in[i], block->preds[i]);
      }
    }
    for (const Node* node : block->nodes) {
      require(node->block == block, "nodes know their block");
      require(node == block->last() || !has_trait(node->op, trait_ends_block), "a block has one end");
      require(node->trap != TrapKind::deoptimize || node->state != nullptr, "a deoptimization has a frame state");
      const auto use = [&](const Node* value) {
        require_defined(value, block);
        require(value->block != block || seen[value->id], "definitions come before uses");
      };
      std::for_each(node->in.begin(), node->in.end(), use);
      for_each_kept_value(*node, use);
      seen[node->id] = true;
    }
  }
}

}  // namespace mda::jit::ir
