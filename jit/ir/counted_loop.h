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
  bool is_offset = true;  // the counter with `terms` applied, and neither scaled, negated nor converted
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

  // What `limit` must satisfy, or the counter could wrap around instead of reaching it.
  Test cannot_wrap(Graph& graph) const {
    const int64_t overshoot = step + gap;
    return step > 0 ? Test{{Relation::le}, limit, graph.int_constant(INT32_MAX - overshoot)}
                    : Test{{Relation::ge}, limit, graph.int_constant(INT32_MIN - overshoot)};
  }
};

std::optional<CountedLoop> as_counted(const Loop& loop);

}  // namespace mda::jit::ir
