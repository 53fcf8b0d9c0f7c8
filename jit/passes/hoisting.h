// What the two passes that move guards out of loops share.
#pragma once

#include <mda/jit/ir/counted_loop.h>
#include <mda/jit/profiling/speculation.h>

namespace mda::jit::ir {

// Whether a guard may be tested ahead of its loop, which it may fail even though the loop would not have reached it.
bool may_hoist(const Node& guard, const Loop& loop, const Speculation& speculation);

// Makes `guard` the hoisted form of `original`: on failure the loop starts over in first-compiled code.
void place_ahead_of_loop(Graph& graph, Node* guard, const Node& original, const Loop& loop);

}  // namespace mda::jit::ir
