// Turns small branches that go both ways into selects, which cannot be mispredicted.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/passes/passes.h>
#include <mda/jit/ir/simplify.h>
#include <mda/jit/runtime/runtime.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

constexpr double rarer_side = 0.15;
constexpr size_t most_work = 6;  // nodes run on both paths, selects included

bool is_cheap(const Node& node) {
  return has_trait(node.op, trait_pure) && !is_float(node.type) && node.op != Op::div && node.op != Op::rem &&
         node.trap == TrapKind::none;
}
bool is_plain_probe(const Node& node) {
  return node.op == Op::probe && node.in.empty() && node.counted_in == nullptr && !node.of_site;
}

bool is_convertible(const Block& block) {
  if (block.last()->op != Op::branch) return false;
  size_t work = 0;
  for (const Block* side : block.succs) {
    if (side->succs.size() != 1 || side->succs != block.succs[0]->succs ||
        side->frequency < rarer_side * block.frequency)
      return false;
    for (const Node* node : std::span{side->nodes}.first(side->nodes.size() - 1)) {
      if (!is_cheap(*node) && !is_plain_probe(*node)) return false;
      work += is_cheap(*node) ? 1 : 0;
    }
  }
  const Block& merge = *block.succs[0]->succs[0];
  for (const Node* phi : merge.phis) {
    if (phi->in[merge.pred_index(block.succs[0])] == phi->in[merge.pred_index(block.succs[1])]) continue;
    // A load through a selected reference would wait for the test, where a predicted branch lets it run ahead.
    if (is_float(phi->type) || phi->type == Type::ref) return false;
    ++work;
  }
  return work <= most_work;
}

void convert(Graph& graph, Block* block) {
  Block* const taken = block->succs[0];
  Block* const other = block->succs[1];
  Block* const merge = taken->succs[0];
  const Node branch = *block->last();
  const auto add = [&](Node* node) {
    node->at = branch.at;
    graph.append(block, node);
    return node;
  };
  const auto select = [&](Node* if_taken, Node* otherwise) {
    Node* node = add(graph.new_node(Op::select, if_taken->type, {branch.in[0], branch.in[1], if_taken, otherwise}));
    node->cond = branch.cond;
    return node;
  };

  // One counter adds up the outcomes. The other side's cells get the block's count, less that.
  uint64_t* times_taken = nullptr;
  for (Block* side : {taken, other}) {
    for (Node* node : std::span{side->nodes}.first(side->nodes.size() - 1)) {
      graph.append(block, node);
      if (node->op != Op::probe) continue;
      if (times_taken == nullptr) {
        times_taken = runtime().low().make<uint64_t>();
        Node* outcome = select(graph.int_constant(1), graph.int_constant(0));
        add(graph.new_node(Op::probe, Type::none, {outcome}))->imm = reinterpret_cast<intptr_t>(times_taken);
      }
      if (side == other) {
        node = add(graph.copy(*node));
        node->step = static_cast<int8_t>(-node->step);
      }
      node->counted_in = times_taken;
    }
    side->nodes.erase(side->nodes.begin(), side->nodes.end() - 1);
  }
  for (Node* phi : merge->phis) {
    Node*& value = phi->in[merge->pred_index(taken)];
    if (Node* otherwise = phi->in[merge->pred_index(other)]; value != otherwise) value = select(value, otherwise);
  }
  graph.remove_edge(other, merge);
  graph.keep_only_successor(block, 0);
}

}  // namespace

void convert_branches(Graph& graph) {
  constexpr int most_nesting = 2;
  for (int round = 0; round < most_nesting; ++round) {
    bool changed = false;
    for (Block* block : graph.blocks) {
      if (!is_convertible(*block)) continue;
      convert(graph, block);
      changed = true;
    }
    if (!changed) return;
    analyze_control_flow(graph);
    remove_trivial_phis(graph);
    merge_blocks(graph);
  }
}

}  // namespace mda::jit::ir
