// The passes over a graph, each in a file of its name. All expect analyze_control_flow() to be current, and keep it so.
#pragma once

#include <mda/jit/ir/graph.h>
#include <mda/jit/profiling/speculation.h>

namespace mda::jit::ir {

// Replaces each phi that merges only itself and one other value.
void remove_trivial_phis(Graph& graph);
void remove_dead_code(Graph& graph);

// Removes what dominating code has already computed, loaded, stored or tested.
void number_values(Graph& graph);

// Moves computations, loads and guards that are the same on every iteration to the front of their loop.
void hoist_invariants(Graph& graph, const Speculation& speculation);

// Replaces the range checks of a counted loop with tests of its first and last index, ahead of the loop.
void hoist_range_checks(Graph& graph, const Speculation& speculation);

// Sends a path that makes a constant straight to the side that a branch on that constant will take.
void thread_jumps(Graph& graph);

// Turns small unpredictable branches into selects.
void convert_branches(Graph& graph);

// Keeps the fields of objects that never leave the compiled code in SSA values.
void replace_scalars(Graph& graph);

void expand_divisions(Graph& graph);

// Runs after a CounterPlan has placed its counters.
void hold_loop_counters(Graph& graph);

// Lets a memory access stand in for the null check before it, by faulting.
void fuse_null_checks(Graph& graph);

// Throws std::logic_error if the graph is malformed.
void verify(const Graph& graph, std::string_view after);

}  // namespace mda::jit::ir
