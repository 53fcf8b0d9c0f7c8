// Where a loop reads a number back from the place that it stored it in an iteration before, a phi carries the number
// instead, so that no iteration waits for the last one's store. The stores stay.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/counted_loop.h>
#include <mda/jit/ir/simplify.h>
#include <mda/jit/passes/known_memory.h>
#include <mda/jit/passes/passes.h>
#include <mda/jit/runtime/objects/invariant.h>

#include <unordered_map>

namespace mda::jit::ir {
namespace {

// Each takes a register throughout the loop.
constexpr int most_carried_integers = 3, most_carried_floats = 8;
constexpr size_t longest_carrying_body = 150;
constexpr double fewest_carrying_trips = 4;
// Shares of the iterations: that read and write the place, and that may lose track of it.
constexpr double updating_share = 0.5, reloading_share = 0.05;

enum class Effect { none, reads, writes, unknown };

Effect effect_on(const MemoryPlace& place, const Node& node) {
  if (node.clobbers_memory()) return Effect::unknown;
  if (!node.is_access()) return Effect::none;
  const MemoryPlace other = MemoryPlace::of(node);
  if (node.op == Op::load) return other == place ? Effect::reads : Effect::none;
  if (other == place && fits(node.in[0], node.as<Access>().width)) return Effect::writes;
  return place.may_overlap(other) ? Effect::unknown : Effect::none;
}

// Its proofs are among its inputs, so it is safe anywhere in the loop and ahead of it.
bool is_of_fixed_number(const Node& load, const Loop& loop) {
  return load.op == Op::load && load.type != Type::ref && load.as<Access>().alias >= Alias::first_element &&
         !load.as<Access>().per_thread &&
         std::ranges::all_of(load.in, [&](const Node* input) { return is_invariant(input, loop); });
}

bool repays_carrying(const MemoryPlace& place, const Loop& loop) {
  double shares[4] = {};
  for (const Block* block : loop.blocks)
    for (const Node* node : block->nodes)
      shares[static_cast<size_t>(effect_on(place, *node))] += block->frequency / loop.header->frequency;
  const auto share = [&](Effect effect) { return shares[static_cast<size_t>(effect)]; };
  return std::min(share(Effect::reads), share(Effect::writes)) >= updating_share &&
         share(Effect::unknown) <= reloading_share;
}

void carry(Graph& graph, const Loop& loop, const Node& load) {
  const MemoryPlace place = MemoryPlace::of(load);
  const Node model = load;                         // before it has a replacement, which its copies would inherit
  std::unordered_map<const Block*, Node*> at_end;  // null where the place must be read again
  std::vector<Node*> phis;
  for (Block* block : loop.blocks) {
    Node* value = block->preds.size() == 1 ? at_end[block->preds[0]] : graph.new_phi(block, load.type, {});
    if (block->preds.size() != 1) phis.emplace_back(value)->as<Phi>().grows = true;
    for (Node* node : block->nodes) {
      switch (effect_on(place, *node)) {
        case Effect::reads:
          node->replacement = value;
          if (value == nullptr) value = node;
          break;
        case Effect::writes: value = node->in[0]; break;
        case Effect::unknown: value = nullptr; break;
        case Effect::none: break;
      }
    }
    at_end[block] = value;
  }
  for (Node* phi : phis) {
    for (Block* pred : phi->block->preds) {
      Node*& value = at_end[pred];
      if (value == nullptr) graph.append(pred, value = graph.copy(model));
      graph.add_phi_input(phi, value);
    }
  }
}

bool suits_carrying(const Loop& loop) {
  if (loop.size != 1) return false;
  size_t size = 0;
  for (const Block* block : loop.blocks) size += block->nodes.size();
  return size <= longest_carrying_body && preheader(loop) != nullptr &&
         loop.header->frequency >= fewest_carrying_trips * preheader(loop)->frequency;
}

}  // namespace

void carry_loads(Graph& graph) {
  ensure(graph.has_proofs, "loads were carried without their proofs");
  if (graph.irreducible) return;
  bool any = false;
  for (const Loop* loop : graph.loops) {
    if (!suits_carrying(*loop)) continue;
    std::vector<const Node*> loads;
    for (const Block* block : loop->blocks)
      for (const Node* node : block->nodes)
        if (is_of_fixed_number(*node, *loop)) loads.push_back(node);
    int room[2] = {most_carried_integers, most_carried_floats};
    std::vector<MemoryPlace> tried;
    for (const Node* load : loads) {
      const MemoryPlace place = MemoryPlace::of(*load);
      if (room[is_float(load->type)] == 0 || std::ranges::count(tried, place) != 0) continue;
      if (!repays_carrying(tried.emplace_back(place), *loop)) continue;
      --room[is_float(load->type)];
      carry(graph, *loop, *load);
      any = true;
    }
  }
  if (!any) return;
  apply_replacements(graph);
  remove_trivial_phis(graph);
}

}  // namespace mda::jit::ir
