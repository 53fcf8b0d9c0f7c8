// Changing the values that a frame state names.
#pragma once

#include <mda/jit/ir/graph.h>

#include <algorithm>

namespace mda::jit::ir {

// Frame states and virtual objects are shared between sites, so these copy one in which `change` changes a value.
template <class Change>
Node* changed(Graph& graph, Node* value, const Change& change) {
  if (Node* other = change(value); other != value || value->op != Op::virtual_object) return other;
  Node* result = value;
  for (size_t i = 0; i < value->in.size(); ++i) {
    Node* field = changed(graph, value->in[i], change);
    if (field != value->in[i] && result == value) result = graph.copy(*value);
    result->in[i] = field;
  }
  return result;
}

template <class Change>
FrameState* changed(Graph& graph, FrameState* state, const Change& change) {
  if (state == nullptr) return nullptr;
  FrameState* result = state;
  const auto own = [&]() -> FrameState& {
    if (result != state) return *result;
    result = graph.make<FrameState>(state->at, state->stack_depth, graph.make_array<SlotValue>(state->values.size()),
                                    state->caller);
    std::copy(state->values.begin(), state->values.end(), result->values.begin());
    return *result;
  };
  if (FrameState* caller = changed(graph, state->caller, change); caller != state->caller) own().caller = caller;
  for (size_t i = 0; i < state->values.size(); ++i)
    if (Node* value = changed(graph, state->values[i].value, change); value != state->values[i].value)
      own().values[i].value = value;
  return result;
}

}  // namespace mda::jit::ir
