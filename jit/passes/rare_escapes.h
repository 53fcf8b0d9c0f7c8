// The few places where an object that is otherwise taken apart must exist, and the copy that is made at each.
#pragma once

#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/passes/object_uses.h>

#include <functional>

namespace mda::jit::ir {

// The uses that are not local and that no other such comes before. Empty unless they run seldom beside `frequency`, and
// the object is needed only in the code that each dominates.
std::optional<std::vector<Node*>> rare_escapes(const Graph& graph, const ObjectUses& uses, const Node& object,
                                               double frequency,
                                               const std::function<bool(const ObjectUses::Use&)>& is_local);

// From `escape` on, puts what `make` writes ahead of it in the object's place.
void replace_from(Graph& graph, Node* escape, Node* object, const std::function<Node*(GraphWriter&)>& make);
Node* write_copy(GraphWriter& out, Klass& klass, std::span<const JavaField* const> fields,
                 std::span<Node* const> values);

}  // namespace mda::jit::ir
