// The passes, in their order.
#pragma once

#include <mda/jit/passes/passes.h>

#include <optional>

namespace mda::jit::ir {

// Takes a graph from the builder to the back end. Hot code gets a plan for its counters.
std::optional<CounterPlan> run_passes(Graph& graph, const Speculation& speculation, bool verifies);

}  // namespace mda::jit::ir
