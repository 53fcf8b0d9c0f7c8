// Chooses the edges to count, and derives every cell from them.
#include <mda/jit/passes/counter_placement.h>
#include <mda/jit/runtime/runtime.h>

#include <algorithm>
#include <numeric>

namespace mda::jit::ir {
namespace {

// A counter in an otherwise empty block may cost a jump as well.
constexpr double empty_block_penalty = 1.2;

struct CountableEdge {
  uint32_t from, to;
  Block* block;  // where its counter would go
  bool at_start;

  double cost() const { return block->frequency * (block->nodes.size() == 1 ? empty_block_penalty : 1); }
};

uint32_t find_root(std::vector<uint32_t>& parents, uint32_t vertex) {
  while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
  return vertex;
}

}  // namespace

CounterPlan::CounterPlan(Graph& graph) : outside_(static_cast<uint32_t>(graph.blocks.size())) {
  take_probes(graph);
  std::vector<CountableEdge> edges{{outside_, 0, graph.entry(), true}};
  for (Block* block : graph.blocks) {
    const bool branches = block->succs.size() > 1;
    for (Block* succ : block->succs) edges.push_back({block->order, succ->order, branches ? succ : block, branches});
    if (block->last()->op == Op::ret) edges.push_back({block->order, outside_, block, false});
  }
  std::stable_sort(edges.begin(), edges.end(),
                   [](const CountableEdge& a, const CountableEdge& b) { return a.cost() > b.cost(); });

  std::vector<uint32_t> parents(outside_ + 1);
  std::iota(parents.begin(), parents.end(), 0);
  std::vector<Edge> tree;
  counters_ = runtime().low().make_array<uint64_t>(edges.size() - outside_);
  for (const CountableEdge& edge : edges) {
    if (const uint32_t a = find_root(parents, edge.from), b = find_root(parents, edge.to); a != b) {
      parents[a] = b;
      tree.push_back({edge.from, edge.to});
      continue;
    }
    Node* probe = graph.new_node(Op::probe, Type::none);
    probe->imm = reinterpret_cast<intptr_t>(&counters_[counted_.size()]);
    probe->block = edge.block;
    auto& nodes = edge.block->nodes;
    nodes.insert(edge.at_start ? nodes.begin() : nodes.end() - 1, probe);
    counted_.push_back({edge.from, edge.to});
  }
  order_tree(std::move(tree));
}

void CounterPlan::take_probes(Graph& graph) {
  for (Block* block : graph.blocks) {
    CountPoint point{block->order, 0};
    std::erase_if(block->nodes, [&](Node* node) {
      node->probes_before = point.probes_before;
      if (node->op != Op::probe || !node->in.empty()) return false;
      cells_.push_back({node->pointer<uint64_t>(), point, node->step, node->counted_in});
      ++point.probes_before;
      return true;
    });
  }
}

// Peels the tree from its leaves towards `outside_`. A vertex's one remaining edge is the XOR of its edges' numbers.
void CounterPlan::order_tree(std::vector<Edge> tree) {
  std::vector<uint32_t> degree(outside_ + 1), remaining(outside_ + 1);
  for (uint32_t i = 0; i < tree.size(); ++i) {
    for (const uint32_t end : {tree[i].from, tree[i].to}) {
      ++degree[end];
      remaining[end] ^= i;
    }
  }
  for (uint32_t start = 0; start < outside_; ++start) {
    for (uint32_t leaf = start; leaf != outside_ && degree[leaf] == 1;) {
      const uint32_t index = remaining[leaf];
      derived_.push_back({tree[index], leaf});
      degree[leaf] = 0;
      leaf = tree[index].from == leaf ? tree[index].to : tree[index].from;
      --degree[leaf];
      remaining[leaf] ^= index;
    }
  }
}

void CounterPlan::publish(std::span<const Stop> stops) {
  std::vector<uint64_t> in(outside_ + 1), out(outside_ + 1);
  const auto flow = [&](Edge edge, uint64_t times) {
    out[edge.from] += times;
    in[edge.to] += times;
  };
  std::vector<Stop> sorted(stops.begin(), stops.end());
  const auto place = [](CountPoint at) { return std::pair{at.block, at.probes_before}; };
  std::sort(sorted.begin(), sorted.end(), [&](const Stop& a, const Stop& b) { return place(a.at) < place(b.at); });
  for (const Stop& stop : sorted) flow({stop.at.block, outside_}, stop.times);
  for (size_t i = 0; i < counted_.size(); ++i) flow(counted_[i], counters_[i]);
  for (const auto& [edge, leaf] : derived_) flow(edge, edge.to == leaf ? out[leaf] - in[leaf] : in[leaf] - out[leaf]);

  auto stop = sorted.begin();
  for (Cell& cell : cells_) {
    for (; stop != sorted.end() && place(stop->at) <= place(cell.at); ++stop) in[stop->at.block] -= stop->times;
    // A signal can catch code between stops, which puts a count out by one, but must never make it negative.
    const uint64_t passed = static_cast<int64_t>(in[cell.at.block]) < 0 ? 0 : in[cell.at.block];
    const uint64_t count = cell.counted_in != nullptr ? *cell.counted_in : passed;
    *cell.address += (count - cell.published) * static_cast<uint64_t>(int64_t{cell.step});
    cell.published = count;
  }
}

}  // namespace mda::jit::ir
