// Keeps the addresses of constant objects in registers through an innermost loop. No instruction can hold one beside an
// index, so each access would first load it, with ten bytes of code.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/passes/passes.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

constexpr size_t most_held_constants = 4;
constexpr double fewest_holding_rounds = 4, common_access = 0.5;

// A call would push them out to the frame again.
bool calls_often(const Loop& loop) {
  return std::ranges::any_of(loop.blocks, [&](const Block* block) {
    return block->frequency >= preheader(loop)->frequency && std::ranges::count(block->nodes, Op::call, &Node::op) != 0;
  });
}

void hold_constants(Graph& graph, const Loop& loop) {
  std::vector<Node*> held;
  for (const Block* block : loop.blocks) {
    if (block->frequency < common_access * loop.header->frequency) continue;
    for (Node* node : block->nodes) {
      if (!node->is_access()) continue;
      Node*& base = node->address()[0];
      if (!base->is_constant() || base->type != Type::ref || !base->non_null) continue;
      auto known = std::ranges::find(held, base, [](const Node* copy) { return copy->in[0]; });
      if (known == held.end()) {
        if (held.size() == most_held_constants) continue;
        known = held.insert(known, graph.new_node(Op::bit_cast, Type::ref, {base}));
        held.back()->non_null = true;
        graph.append(preheader(loop), held.back());
      }
      base = *known;
    }
  }
}

}  // namespace

void hold_loop_constants(Graph& graph) {
  if (graph.irreducible) return;
  for (const Loop* loop : graph.loops) {
    const Block* front = preheader(*loop);
    if (loop->size == 1 && front != nullptr && loop->header->frequency >= fewest_holding_rounds * front->frequency &&
        !calls_often(*loop))
      hold_constants(graph, *loop);
  }
}

}  // namespace mda::jit::ir
