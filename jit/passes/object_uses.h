// What the passes that remove objects ask about them.
#pragma once

#include <mda/jit/ir/frame_states.h>
#include <mda/jit/ir/virtual_shape.h>

namespace mda::jit::ir {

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

}  // namespace mda::jit::ir
