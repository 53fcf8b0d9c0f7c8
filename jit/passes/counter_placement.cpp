// Chooses the edges to count: those outside a spanning tree that takes the hottest.
#include <mda/jit/passes/passes.h>

#include <algorithm>
#include <numeric>

namespace mda::jit::ir {
namespace {

// A counter in an otherwise empty block may cost a jump as well.
constexpr double empty_block_penalty = 1.2;

struct CountableEdge {
  CounterPlan::Edge edge;
  Block* block;  // where its counter would go
  bool at_start;

  double cost() const { return block->frequency * (block->nodes.size() == 1 ? empty_block_penalty : 1); }
};

uint32_t find_root(std::vector<uint32_t>& parents, uint32_t vertex) {
  while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
  return vertex;
}

std::vector<CounterPlan::Cell> take_probes(Graph& graph) {
  std::vector<CounterPlan::Cell> cells;
  for (Block* block : graph.blocks) {
    CountPoint point{block->order, 0};
    std::erase_if(block->nodes, [&](Node* node) {
      if (node->site != nullptr) node->site->probes_before = point.probes_before;
      if (node->op != Op::probe || !node->in.empty()) return false;
      const Probe& probe = node->as<Probe>();
      cells.push_back({probe.counter, point, probe.step, probe.counted_in});
      ++point.probes_before;
      return true;
    });
  }
  return cells;
}

std::vector<CountableEdge> edges_by_falling_cost(const Graph& graph, uint32_t outside) {
  std::vector<CountableEdge> edges{{{outside, 0}, graph.entry(), true}};
  for (Block* block : graph.blocks) {
    const bool branches = block->succs.size() > 1;
    for (Block* succ : block->succs) edges.push_back({{block->order, succ->order}, branches ? succ : block, branches});
    if (block->last()->op == Op::ret) edges.push_back({{block->order, outside}, block, false});
  }
  std::stable_sort(edges.begin(), edges.end(),
                   [](const CountableEdge& a, const CountableEdge& b) { return a.cost() > b.cost(); });
  return edges;
}

}  // namespace

CounterPlan place_counters(Graph& graph) {
  const auto outside = static_cast<uint32_t>(graph.blocks.size());
  std::vector<CounterPlan::Cell> cells = take_probes(graph);
  const std::vector<CountableEdge> edges = edges_by_falling_cost(graph, outside);
  std::vector<uint32_t> parents(outside + 1);
  std::iota(parents.begin(), parents.end(), 0);
  std::vector<CounterPlan::Edge> tree, counted;
  const auto counters = graph.edge_counters.make_array<uint64_t>(edges.size() - outside);
  for (const auto& [edge, block, at_start] : edges) {
    if (const uint32_t a = find_root(parents, edge.from), b = find_root(parents, edge.to); a != b) {
      parents[a] = b;
      tree.push_back(edge);
      continue;
    }
    Node* probe = graph.new_node(Op::probe, Type::none, {}, Probe{&counters[counted.size()], Probe::Of::edge});
    probe->block = block;
    block->nodes.insert(at_start ? block->nodes.begin() : block->nodes.end() - 1, probe);
    counted.push_back(edge);
  }
  return {outside, tree, std::move(counted), counters, std::move(cells)};
}

}  // namespace mda::jit::ir
