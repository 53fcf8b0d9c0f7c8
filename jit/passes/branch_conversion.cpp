// Turns small branches that go both ways into selects, which cannot be mispredicted.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/passes/passes.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

// The least share of the rarer side, and the same where it takes one operation and a select.
constexpr double rarer_side = 0.15, rarer_side_if_slight = 0.05;
// A load through a selected reference waits for the test, where a predicted branch lets it run ahead. So that pays only
// at an order which goes either way, as between the children in a heap.
constexpr double rarer_side_of_references = 0.3;
constexpr size_t most_work = 6;  // nodes run on both paths, selects included

bool is_cheap(const Node& node) {
  return has_trait(node.op, trait_pure) && !is_float(node.type) && node.op != Op::div && node.op != Op::rem &&
         node.site == nullptr;
}
bool is_plain_probe(const Node& node) {
  return node.op == Op::probe && node.in.empty() && node.as<Probe>().counted_in == nullptr &&
         node.as<Probe>().of == Probe::Of::cell;
}

bool is_convertible(const Block& block) {
  if (block.last()->op != Op::branch) return false;
  size_t work = 0;
  for (const Block* side : block.succs) {
    if (side->succs.size() != 1 || side->succs != block.succs[0]->succs) return false;
    for (const Node* node : std::span{side->nodes}.first(side->nodes.size() - 1)) {
      if (!is_cheap(*node) && !is_plain_probe(*node)) return false;
      work += is_cheap(*node) ? 1 : 0;
    }
  }
  const Block& merge = *block.succs[0]->succs[0];
  const double rarer = std::min(block.succs[0]->frequency, block.succs[1]->frequency);
  const bool may_select_references =
      rarer >= rarer_side_of_references * block.frequency && block.last()->as<Cond>().relation >= Relation::lt;
  for (const Node* phi : merge.phis) {
    if (phi->in[merge.pred_index(block.succs[0])] == phi->in[merge.pred_index(block.succs[1])]) continue;
    if (is_float(phi->type) || (phi->type == Type::ref && !may_select_references)) return false;
    ++work;
  }
  return work <= most_work && rarer >= (work <= 2 ? rarer_side_if_slight : rarer_side) * block.frequency;
}

// A sum that only sometimes grows then waits for one add, and not for a select as well.
Node* choose(GraphWriter& out, Test test, Node* if_true, Node* if_false) {
  if (if_false->op == Op::add && if_false->in[0] == if_true) return choose(out, test.negated(), if_false, if_true);
  if (if_true->op != Op::add || if_true->in[0] != if_false) return out.select(test, if_true, if_false);
  return out.compute(Op::add, if_false, out.select(test, if_true->in[1], out.graph.constant(if_true->type, 0)));
}

void convert(Graph& graph, Block* block) {
  Block* const taken = block->succs[0];
  Block* const other = block->succs[1];
  Block* const merge = taken->succs[0];
  const Test test = block->last()->test();
  GraphWriter out{graph, block, block->last()->at};

  // One counter adds up the outcomes. The other side's cells get the block's count, less that.
  uint64_t* times_taken = nullptr;
  for (Block* side : {taken, other}) {
    for (Node* node : std::span{side->nodes}.first(side->nodes.size() - 1)) {
      graph.append(block, node);
      if (node->op != Op::probe) continue;
      if (times_taken == nullptr) {
        times_taken = graph.edge_counters.make<uint64_t>();
        out.append(Op::probe, Type::none, {out.select(test, out.long_constant(1), out.long_constant(0))},
                   Probe{times_taken, Probe::Of::edge});
      }
      if (side == other) {
        graph.append(block, node = graph.copy(*node));
        node->as<Probe>().step = static_cast<int8_t>(-node->as<Probe>().step);
      }
      node->as<Probe>().counted_in = times_taken;
    }
    side->nodes.erase(side->nodes.begin(), side->nodes.end() - 1);
  }
  for (Node* phi : merge->phis) {
    Node*& value = phi->in[merge->pred_index(taken)];
    if (Node* otherwise = phi->in[merge->pred_index(other)]; value != otherwise)
      value = choose(out, test, value, otherwise);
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
