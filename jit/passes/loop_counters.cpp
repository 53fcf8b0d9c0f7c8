// Keeps the busiest counters of a tight loop in registers. An add to memory waits for the one before it, which alone
// would take longer than many a loop's body.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/passes/passes.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

constexpr size_t most_counters = 3;
constexpr double fewest_rounds = 4, busy_share = 0.4, least_share = 0.15;
// In a longer body the wait is hidden, and the register is better spent.
constexpr double most_nodes_per_iteration = 48;

// A frame cannot be found in the middle of such a loop but at a trap, where the VM has its registers.
bool is_tight(const Loop& loop) {
  if (loop.size != 1 || preheader(loop) == nullptr ||
      loop.header->frequency < fewest_rounds * preheader(loop)->frequency)
    return false;
  double work = 0;

  for (const Block* block : loop.blocks) {
    if (std::any_of(block->nodes.begin(), block->nodes.end(),
                    [](const Node* node) { return node->traps_for(TrapKind::call) || node->op == Op::link; }))
      return false;
    work += block->frequency * static_cast<double>(block->nodes.size());
  }
  return work <= most_nodes_per_iteration * loop.header->frequency;
}

// That run in at least this share of its iterations.
std::vector<Node*> probes_within(const Loop& loop, double share) {
  std::vector<Node*> probes;
  for (const Block* block : loop.blocks)
    if (block->frequency >= share * loop.header->frequency)
      std::ranges::copy_if(block->nodes, std::back_inserter(probes),
                           [](const Node* node) { return node->op == Op::probe; });
  return probes;
}

void hold(Graph& graph, const Loop& loop, Node* probe, std::vector<Node*>& total_after) {
  uint64_t* counter = probe->as<Probe>().counter;
  total_after[preheader(loop)->id] = graph.constant(Type::i64, 0);
  std::vector<Node*> phis;
  for (Block* block : loop.blocks) {
    Node* total = block->preds.size() == 1 ? total_after[block->preds[0]->id]
                                           : phis.emplace_back(graph.new_phi(block, Type::i64, {}));
    for (Node*& node : block->nodes) {
      if (node == probe) {
        node = graph.new_node(Op::add, Type::i64,
                              {total, probe->in.empty() ? graph.constant(Type::i64, 1) : probe->in[0]});
        node->block = block;
        total = node;
      } else if (TrapSite* site = node->site) {
        const auto held = graph.make_array<HeldCount>(site->held_counts.size() + 1);
        *std::copy(site->held_counts.begin(), site->held_counts.end(), held.begin()) = {counter, total};
        site->held_counts = held;
      }
    }
    total_after[block->id] = total;
    for (Block* succ : block->succs) {
      if (loop.contains(*succ)) continue;
      Node* flush =
          *succ->nodes.insert(succ->nodes.begin(), graph.new_node(Op::probe, Type::none, {total}, probe->detail));
      flush->block = succ;
    }
  }
  for (Node* phi : phis)
    for (const Block* pred : phi->block->preds) graph.add_phi_input(phi, total_after[pred->id]);
}

}  // namespace

void hold_loop_counters(Graph& graph) {
  if (graph.irreducible) return;
  std::vector<Node*> total_after(graph.block_count());
  for (const Loop* loop : graph.loops) {
    if (!is_tight(*loop)) continue;
    std::vector<Node*> busy = probes_within(*loop, least_share);
    if (busy.size() > most_counters) busy = probes_within(*loop, busy_share);
    // A busy one that stayed in memory would set the pace anyway.
    if (busy.size() <= most_counters)
      for (Node* probe : busy) hold(graph, *loop, probe, total_after);
  }
  remove_trivial_phis(graph);
}

}  // namespace mda::jit::ir
