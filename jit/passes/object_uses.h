// What the passes that remove objects ask about them.
#pragma once

#include <mda/jit/ir/graph.h>
#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit::ir {

// The fields of an instance; empty if there are too many to copy one by one.
std::optional<std::vector<const JavaField*>> few_fields_of(const Klass& klass);
bool has_field(const Klass* klass, Alias alias);

// The uses of each new instance and each phi of references, as the graph was when this was made.
class ObjectUses {
 public:
  struct Use {
    Node* user;
    const Block* block;  // for a phi, the predecessor
    Node* const* input;  // null in a frame state
  };
  explicit ObjectUses(const Graph& graph);

  std::span<Node* const> instances() const { return instances_; }
  std::span<const Use> of(const Node& object) const { return uses_[object.id]; }
  // By block id: whether it is live on entry, the block's phis aside.
  std::vector<bool> liveness_of(const Node& object) const;
  // A load or store of one of the instance's own fields, or a frame state.
  static bool stays_local(const Node& instance, const Use& use);

 private:
  const Graph& graph_;
  std::vector<Node*> instances_;
  std::vector<std::vector<Use>> uses_;
};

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
