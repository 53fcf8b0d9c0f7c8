// Removes branches that make no difference, as those do whose work other passes have taken.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/passes/passes.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

bool is_idle(const Block& block) {
  return block.phis.empty() && block.nodes.size() == 1 && block.last()->op == Op::jump && !block.is_loop_header();
}

// The last of the idle blocks that begin with this one.
const Block* end_of_idling(const Block* block) {
  while (is_idle(*block->succs[0])) block = block->succs[0];
  return block;
}

bool has_equal_sides(const Block& block) {
  if (block.last()->op != Op::branch || !is_idle(*block.succs[0]) || !is_idle(*block.succs[1])) return false;
  const Block *one = end_of_idling(block.succs[0]), *other = end_of_idling(block.succs[1]), *merge = one->succs[0];
  return merge == other->succs[0] && std::ranges::all_of(merge->phis, [&](const Node* phi) {
           return phi->in[merge->pred_index(one)] == phi->in[merge->pred_index(other)];
         });
}

}  // namespace

void remove_idle_branches(Graph& graph) {
  if (graph.irreducible) return;
  bool changed = false;
  // Backwards, since an inner branch must go before the outer one is idle.
  for (size_t i = graph.blocks.size(); i-- > 0;) {
    Block* block = graph.blocks[i];
    if (!has_equal_sides(*block)) continue;
    graph.keep_only_successor(block, block->succs[0]->frequency >= block->succs[1]->frequency ? 0 : 1);
    changed = true;
  }
  if (!changed) return;
  analyze_control_flow(graph);
  remove_trivial_phis(graph);
  merge_blocks(graph);
  remove_dead_code(graph);
}

}  // namespace mda::jit::ir
