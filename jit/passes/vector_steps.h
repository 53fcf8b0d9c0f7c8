// Translates the body of a counted loop into steps on vectors.
#pragma once

#include <mda/jit/ir/counted_loop.h>
#include <mda/jit/ir/vector_loop.h>

namespace mda::jit::ir {

struct VectorPlan {
  VectorLoop* steps;
  // What each step's `operand` names, after the number of iterations: an invariant, the counter or the sum for their
  // first values, or a load or store for its address. Those come in their order in the loop.
  std::vector<Node*> operands{nullptr};
  Node* sum = nullptr;  // the one phi beside the counter: a sum, an extreme or the like
};

// `body` is all of an iteration's nodes, but for its branch, its jumps and the probes that count each iteration. Empty
// if they have no such form.
std::optional<VectorPlan> plan_vectors(Graph& graph, const CountedLoop& counted, std::span<Node* const> body,
                                       bool has_masks);

}  // namespace mda::jit::ir
