// The passes over a graph, each in a file of its name. All expect analyze_control_flow() to be current, and keep it so.
#pragma once

#include <mda/jit/ir/graph.h>
#include <mda/jit/profiling/counter_plan.h>
#include <mda/jit/profiling/site_counters.h>
#include <mda/jit/profiling/speculation.h>

namespace mda::jit::ir {

// Replaces each phi that merges only itself and one other value.
void remove_trivial_phis(Graph& graph);
void remove_dead_code(Graph& graph);

// Removes what dominating code has already computed, loaded, stored or tested, and all that lies behind a guard that
// cannot hold.
void number_values(Graph& graph);

// Moves computations, loads and guards that are the same on every iteration to the front of their loop.
void hoist_invariants(Graph& graph, const Speculation& speculation);

// Makes two of the busiest loop that branches on an invariant, one for each outcome. Returns whether there was one.
bool unswitch_loop(Graph& graph);

// Replaces a counted loop's range checks, the program's own too, with tests of its first and last index ahead of it.
void hoist_range_checks(Graph& graph, const Speculation& speculation);

// Gives a phi to a field or element of numbers that a short loop reads and writes in most iterations.
void carry_loads(Graph& graph);

// Ends all hoisting: leaves each load and guard where it is, and drops what only let them move.
void drop_proofs(Graph& graph);

// Sends a path that makes a constant straight to the side that a branch on that constant will take.
void thread_jumps(Graph& graph);

// These need the proofs to be gone.

void remove_idle_branches(Graph& graph);

// Turns small unpredictable branches into selects.
void convert_branches(Graph& graph);

// Keeps the fields of objects that never leave the compiled code in SSA values. It runs the next two, which leave
// more objects so.
void replace_scalars(Graph& graph);
// Gives each field of a merged instance a phi. Returns how many phis it split, up to `most`.
size_t split_merges(Graph& graph, size_t most);
// Gives each rare path on which an instance escapes a copy of its own.
void sink_allocations(Graph& graph);

void expand_divisions(Graph& graph);

// Lets a vector_loop ahead of a counted loop run most of its iterations. It takes addresses within arrays, so no pass
// after it may move or merge values.
void vectorize_loops(Graph& graph);

// Lets a loop of several iterations at a time run ahead of a short counted loop. As with vectorize_loops(), no pass
// after it may move or merge values.
void unroll_loops(Graph& graph);

// Loads the address of a constant object once, ahead of the innermost loop that reads or writes it. No pass that folds
// constants may follow.
void hold_loop_constants(Graph& graph);

// Points the probes of allocations that the passes have removed at their site's `removed`.
void count_removed_allocations(Graph& graph);

// Lets a safepoint stop each loop that may run for long.
void add_polls(Graph& graph);

// Marks no card for a store into an object that is certain to be young, or marked. Runs after add_polls().
void skip_needless_cards(Graph& graph);

// No pass that asks for the range of a value may follow.
void load_unsigned_bytes(Graph& graph);

// Replaces the graph's probes with counters on few edges. The blocks must be in their order of emission.
CounterPlan place_counters(Graph& graph);

// Runs after place_counters().
void hold_loop_counters(Graph& graph);

// Lets a memory access stand in for the null check before it, by faulting.
void fuse_null_checks(Graph& graph);

}  // namespace mda::jit::ir
