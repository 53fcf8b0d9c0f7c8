// Derives every cell from the counted edges.
#include <mda/jit/profiling/counter_plan.h>
#include <mda/jit/runtime/threads/counters.h>

#include <algorithm>

namespace mda::jit {

// Peels the tree from its leaves towards `outside_`. A vertex's one remaining edge is the XOR of its edges' numbers.
CounterPlan::CounterPlan(uint32_t blocks, std::span<const Edge> tree, std::vector<Edge> counted,
                         std::span<const uint64_t> counters, std::vector<Cell> cells)
    : outside_(blocks), counted_(std::move(counted)), counters_(counters), cells_(std::move(cells)) {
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

void CounterPlan::publish(std::vector<Stop> stops, ptrdiff_t copy) {
  std::vector<uint64_t> in(outside_ + 1), out(outside_ + 1);
  const auto flow = [&](Edge edge, uint64_t times) {
    out[edge.from] += times;
    in[edge.to] += times;
  };
  std::sort(stops.begin(), stops.end(), [](const Stop& a, const Stop& b) { return a.at < b.at; });
  for (const Stop& stop : stops) flow({stop.at.block, outside_}, stop.times);
  for (size_t i = 0; i < counted_.size(); ++i) flow(counted_[i], counters_[i]);
  for (const auto& [edge, leaf] : derived_) flow(edge, edge.to == leaf ? out[leaf] - in[leaf] : in[leaf] - out[leaf]);

  auto stop = stops.begin();
  for (Cell& cell : cells_) {
    for (; stop != stops.end() && stop->at <= cell.at; ++stop) in[stop->at.block] -= stop->times;
    const uint64_t count = cell.counted_in != nullptr ? *cell.counted_in : in[cell.at.block];
    Counters::add(*cell.address, copy, (count - cell.published) * static_cast<uint64_t>(int64_t{cell.step}));
    cell.published = count;
  }
}

}  // namespace mda::jit
