// Exact counts from few probes. The probes of a block all count its executions, and what flows into a block flows out
// again, so only the edges outside a spanning tree need counters; the tree takes the hottest edges. Flow is lost where
// a frame leaves the code early or is still inside it, and the VM reports each such stop, which makes the sums whole.
#pragma once

#include <mda/jit/ir/graph.h>

namespace mda::jit::ir {

// A place between two probes of a block.
struct CountPoint {
  uint32_t block = 0;
  uint32_t probes_before = 0;
};

class CounterPlan {
 public:
  // Replaces the graph's probes with counters of its own, and sets each node's `probes_before`.
  explicit CounterPlan(Graph& graph);

  struct Stop {
    CountPoint at;
    uint64_t times;
  };
  // Brings the MDOs up to date. `stops` must hold every frame that has left early, or is in the code now.
  void publish(std::span<const Stop> stops);

 private:
  struct Edge {
    uint32_t from, to;
  };
  struct Cell {
    uint64_t* address;
    CountPoint at;
    int8_t step;
    const uint64_t* counted_in;  // if set, the count is there and not at `at`
    uint64_t published = 0;
  };

  void take_probes(Graph& graph);
  void order_tree(std::vector<Edge> tree);

  uint32_t outside_;           // the vertex that stands for callers: returns lead to it, and it to the entry
  std::vector<Edge> counted_;  // parallel to counters_
  std::span<uint64_t> counters_;
  struct Derived {
    Edge edge;
    uint32_t leaf;  // the end at which all other edges are known by then
  };
  std::vector<Derived> derived_;
  std::vector<Cell> cells_;  // by block, then by position
};

}  // namespace mda::jit::ir
