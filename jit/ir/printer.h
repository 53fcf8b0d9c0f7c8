// The IR as text. It holds no addresses, so a listing is the same on every run.
#pragma once

#include <mda/jit/ir/graph.h>

#include <string>

namespace mda::jit::ir {

std::string to_text(const Graph& graph);
std::string to_text(const Node& node);
// "Foo::bar@12"
std::string to_text(Position at);

}  // namespace mda::jit::ir
