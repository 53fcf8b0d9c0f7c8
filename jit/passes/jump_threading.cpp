// Sends a path that makes a constant straight to the side that a branch on that constant will take. Inlined boolean
// methods and instanceof leave this shape everywhere.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/simplify.h>
#include <mda/jit/passes/passes.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

// The block holds one phi, a branch on it, and nothing else that would have to be copied but probes.
bool only_tests_its_phi(const Block& block, const std::vector<uint32_t>& uses) {
  const Node& branch = *block.last();
  return block.phis.size() == 1 && branch.op == Op::branch && !block.is_loop_header() &&
         branch.in[0] == block.phis[0] && branch.in[1]->is_constant() && uses[block.phis[0]->id] == 1 &&
         std::all_of(block.nodes.begin(), block.nodes.end() - 1,
                     [](const Node* node) { return node->op == Op::probe; });
}

// Gives the branch a block of its own on the way to a successor that is about to become a merge.
void split_edge(Graph& graph, Block* from, size_t side) {
  Block* to = from->succs[side];
  Block* edge = graph.new_block(to->frequency);
  to->preds.clear();
  graph.end_with_jump(edge, to);
  edge->preds.push_back(from);
  from->succs[side] = edge;
}

bool thread_through(Graph& graph, Block* block) {
  const Node* branch = block->last();
  Block* const sides[] = {block->succs[0], block->succs[1]};
  bool changed = false;
  for (size_t i = block->preds.size(); i-- > 0;) {
    Test test{branch->as<Cond>(), block->phis[0]->in[i], branch->in[1]};
    const std::optional<bool> outcome = simplify(test);
    if (!outcome) continue;
    const size_t side = *outcome ? 0 : 1;
    Block* pred = block->preds[i];
    if (block->succs[side] == sides[side]) split_edge(graph, block, side);
    for (const Node* probe : std::span{block->nodes}.first(block->nodes.size() - 1))
      graph.append(pred, graph.copy(*probe));
    graph.remove_edge(pred, block);
    pred->succs.push_back(sides[side]);
    sides[side]->preds.push_back(pred);
    for (Block* bypassed : {block, block->succs[side]})
      bypassed->frequency = std::max(bypassed->frequency - pred->frequency, bypassed->frequency / 100);
    changed = true;
  }
  return changed;
}

// A block that only merges, ahead of another merge, hides its constants from the second.
bool absorb_merge(Graph& graph, Block* block, size_t index, const std::vector<uint32_t>& uses) {
  Block* inner = block->preds[index];
  Node* phi = block->phis[0];
  Node* value = phi->in[index];
  if (inner->nodes.size() != 1 || inner->phis.size() != 1 || inner->phis[0] != value || uses[value->id] != 1 ||
      inner->is_loop_header())
    return false;
  graph.remove_edge(inner, block);
  for (size_t i = 0; i < inner->preds.size(); ++i) {
    inner->preds[i]->succs[0] = block;
    block->preds.push_back(inner->preds[i]);
    graph.add_phi_input(phi, value->in[i]);
  }
  return true;
}

}  // namespace

void thread_jumps(Graph& graph) {
  const std::vector<uint32_t> uses = count_uses(graph);
  bool changed = false;
  for (size_t i = 0, count = graph.blocks.size(); i < count; ++i) {
    Block* block = graph.blocks[i];
    if (graph.irreducible || !only_tests_its_phi(*block, uses)) continue;
    for (size_t pred = 0; pred < block->preds.size();) {
      if (absorb_merge(graph, block, pred, uses))
        changed = true;
      else
        ++pred;
    }
    changed |= thread_through(graph, block);
  }
  if (!changed) return;
  analyze_control_flow(graph);
  remove_trivial_phis(graph);
  merge_blocks(graph);
}

}  // namespace mda::jit::ir
