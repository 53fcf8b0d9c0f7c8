// The shape of the graph: block order, dominators and loops.
#pragma once

#include <mda/jit/ir/graph.h>

namespace mda::jit::ir {

// Drops unreachable blocks, sorts the rest in reverse postorder, and finds dominators and natural loops.
void analyze_control_flow(Graph& graph);

// Sorts the blocks for emission: each loop in one piece, the likelier successor first, rare paths at the end.
// Every block still follows at least one of its predecessors.
void order_blocks(Graph& graph);

// Joins each block to its only successor where that has no other predecessor.
void merge_blocks(Graph& graph);

// The one block outside the loop that enters it, or null.
Block* preheader(const Loop& loop);

}  // namespace mda::jit::ir
