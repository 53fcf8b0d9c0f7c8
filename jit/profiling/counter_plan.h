// Exact counts from few probes. The probes of a block all count its executions, and what flows into a block flows out
// again, so only the edges outside a spanning tree need counters. Flow is lost where a frame leaves the code early or
// is still inside it, and the VM reports each such stop, which makes the sums whole.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace mda::jit {

// A place between two probes of a block.
struct CountPoint {
  uint32_t block = 0;
  uint32_t probes_before = 0;

  auto operator<=>(const CountPoint&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 errs
};

class CounterPlan {
 public:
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
  struct Stop {
    CountPoint at;
    uint64_t times;
  };

  // The vertex numbered `blocks` stands for callers: returns lead to it, and it to the entry. `counters` are parallel
  // to `counted`, and `cells` rise by their place.
  CounterPlan(uint32_t blocks, std::span<const Edge> tree, std::vector<Edge> counted,
              std::span<const uint64_t> counters, std::vector<Cell> cells);

  // Brings one copy of the MDOs up to date. `stops` must hold every frame that has left early, or is in the code now.
  void publish(std::vector<Stop> stops, ptrdiff_t copy);

 private:
  struct Derived {
    Edge edge;
    uint32_t leaf;  // the end at which all other edges are known by then
  };

  uint32_t outside_;
  std::vector<Edge> counted_;
  std::span<const uint64_t> counters_;
  std::vector<Derived> derived_;
  std::vector<Cell> cells_;
};

}  // namespace mda::jit
