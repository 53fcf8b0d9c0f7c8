// Loops whose header steps an int towards a bound.
#pragma once

#include <mda/jit/ir/graph.h>

#include <optional>
#include <vector>

namespace mda::jit::ir {

inline bool is_invariant(const Node* value, const Loop& loop) {
  return value->is_constant() || !loop.contains(*value->block);
}

// How an index is made from a loop's counter and invariants.
struct LinearIndex {
  struct Term {
    Op op;  // add or sub
    Node* invariant;
  };
  std::vector<Term> terms;
  // The index is the counter times 1 or -1, with `terms` applied. It is 0 where the counter is scaled or converted.
  int direction = 1;
};

// In `body`, counter runs from `first` towards `limit`, and stops `gap` short of it at the latest.
struct CountedLoop {
  Node* counter;
  Node* first;
  Node* limit;
  int64_t step, gap;
  Block* body;
  const Loop* loop;

  // Empty unless the index moves along with the counter.
  std::optional<LinearIndex> follows(const Node* index, int depth = 4) const;

  // For each entry, on average.
  double trips() const;
  // Once other code runs most of them.
  void expect_trips(double expected) const;
  // The nodes of an iteration but its branch and jumps. Empty unless it has one path, and only traps leave it early.
  std::optional<std::vector<Node*>> straight_body() const;

  // What `limit` must satisfy, or the counter could wrap around instead of reaching it.
  Test cannot_wrap(Graph& graph) const {
    const int64_t overshoot = step + gap;
    return step > 0 ? Test{{Relation::le}, limit, graph.int_constant(INT32_MAX - overshoot)}
                    : Test{{Relation::ge}, limit, graph.int_constant(INT32_MIN - overshoot)};
  }
};

std::optional<CountedLoop> as_counted(const Loop& loop);

}  // namespace mda::jit::ir
