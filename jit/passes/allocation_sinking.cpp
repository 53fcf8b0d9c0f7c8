// Gives each rare path on which an instance escapes a copy of its own, so that the others need not allocate it.
#include <mda/jit/passes/passes.h>
#include <mda/jit/passes/rare_escapes.h>

#include <algorithm>

namespace mda::jit::ir {

void sink_allocations(Graph& graph) {
  if (graph.irreducible) return;
  const ObjectUses uses{graph};
  for (Node* instance : uses.instances()) {
    if (std::ranges::any_of(uses.of(*instance), [](const ObjectUses::Use& use) { return use.user->op == Op::phi; }))
      continue;
    const auto escapes = rare_escapes(graph, uses, *instance, instance->block->frequency,
                                      std::bind_front(ObjectUses::stays_local, std::cref(*instance)));
    const auto fields = escapes && !escapes->empty() ? few_fields_of(*instance->exact) : std::nullopt;
    if (!fields) continue;
    for (Node* escape : *escapes) {
      replace_from(graph, escape, instance, [&](GraphWriter& out) {
        std::vector<Node*> values;
        for (const JavaField* field : *fields) values.push_back(out.load_field(*field, instance));
        return write_copy(out, *instance->exact, *fields, values);
      });
    }
  }
}

}  // namespace mda::jit::ir
