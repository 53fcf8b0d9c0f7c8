// Checks the rules that the passes and the back end rely on.
#pragma once

#include <mda/jit/ir/graph.h>

namespace mda::jit::ir {

// Throws BrokenInvariant, which names the rule, the node and the pass that ran last.
void verify(const Graph& graph, std::string_view after);

}  // namespace mda::jit::ir
