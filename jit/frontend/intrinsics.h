// Methods of the class library that compile to a few instructions. As in HotSpot, their own bytecode is not counted.
#pragma once

#include <mda/jit/ir/graph_writer.h>

namespace mda::jit::ir {

// Writes IR in place of the method's body. Returns false if it knows none; `result` is null for void.
bool expand_intrinsic(GraphWriter& out, const JavaMethod& callee, std::span<Node* const> arguments, Node*& result);

}  // namespace mda::jit::ir
