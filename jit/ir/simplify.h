// Constant folding and algebraic identities, shared by the builder and by value numbering.
#pragma once

#include <optional>

#include <mda/jit/ir/graph.h>

namespace mda::jit::ir {

// Returns a node that already has the value of `node`, or `node` itself, perhaps rewritten. Makes only constants.
Node* simplify(Graph& graph, Node* node);

// Rewrites the test in its plainest form, with any constant second, and returns its outcome if that is certain.
std::optional<bool> simplify(Test& test);

// Bounds on an integer that follow from the operations that made it.
struct Range {
  int64_t min, max;
};
Range range_of(const Node* value, int depth = 4);
Range range_of(Width width);
bool fits(const Node* value, Width width);
std::optional<bool> decide(Relation relation, Range a, Range b);

bool is_array_length(const Node& node);

// An integer as another value, or null, plus a constant.
inline std::pair<const Node*, int64_t> as_sum(const Node* value) {
  if (value->is_constant()) return {nullptr, value->bits()};
  if (value->op == Op::add && value->in[1]->is_constant()) return {value->in[0], value->in[1]->bits()};
  return {value, 0};
}

}  // namespace mda::jit::ir
