// The passes, in their order.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/verifier.h>
#include <mda/jit/passes/pipeline.h>

namespace mda::jit::ir {
namespace {

constexpr int most_unswitched_loops = 4;

}  // namespace

std::optional<CounterPlan> run_passes(Graph& graph, const Speculation& speculation, bool verifies) {
  const auto run = [&](std::string_view name, auto pass, auto&... arguments) {
    pass(graph, arguments...);
    if (verifies) verify(graph, name);
  };
  run("building", analyze_control_flow);
  run("removing phis", remove_trivial_phis);
  if (graph.kind != CodeKind::first) {
    run("merging blocks", merge_blocks);
    run("removing dead code", remove_dead_code);
    run("threading jumps", thread_jumps);
    run("numbering values", number_values);
    if (!graph.loops.empty()) {
      run("hoisting invariants", hoist_invariants, speculation);
      run("numbering values", number_values);
      for (int copies = 0; copies < most_unswitched_loops && unswitch_loop(graph); ++copies) {
        if (verifies) verify(graph, "unswitching");
        run("numbering values", number_values);
        run("merging blocks", merge_blocks);
        run("hoisting invariants", hoist_invariants, speculation);
      }
      run("hoisting range checks", hoist_range_checks, speculation);
      run("hoisting invariants", hoist_invariants, speculation);
      run("carrying loads", carry_loads);
    }
    run("dropping proofs", drop_proofs);
    run("numbering values", number_values);
    run("replacing scalars", replace_scalars);
    run("merging blocks", merge_blocks);
    run("threading jumps", thread_jumps);
    run("removing idle branches", remove_idle_branches);
    run("converting branches", convert_branches);
    run("expanding divisions", expand_divisions);
    run("numbering values", number_values);
    remove_dead_code(graph);
    run("vectorizing loops", vectorize_loops);
    run("unrolling loops", unroll_loops);
    run("holding constants", hold_loop_constants);
    count_removed_allocations(graph);
  }
  add_polls(graph);
  if (graph.kind != CodeKind::first) {
    skip_needless_cards(graph);
    load_unsigned_bytes(graph);
  }
  order_blocks(graph);
  std::optional<CounterPlan> plan;
  if (graph.kind == CodeKind::hot) {
    plan = place_counters(graph);
    hold_loop_counters(graph);
  }
  run("lowering", fuse_null_checks);
  return plan;
}

}  // namespace mda::jit::ir
