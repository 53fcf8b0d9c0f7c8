// Lists the uses of objects, and walks up from them.
#include <mda/jit/passes/object_uses.h>

namespace mda::jit::ir {

bool has_field(const Klass* klass, Alias alias) {
  for (; klass != nullptr; klass = klass->super)
    if (alias >= alias_of(klass->fields.data()) && alias < alias_of(std::to_address(klass->fields.end()))) return true;
  return false;
}

ObjectUses::ObjectUses(const Graph& graph) : graph_(graph) {
  const auto is_instance = [](const Node* node) { return node->op == Op::new_object && node->exact != nullptr; };
  for (const Block* block : graph.blocks)
    std::ranges::copy_if(block->nodes, std::back_inserter(instances_), is_instance);
  if (instances_.empty()) return;
  uses_.resize(graph.node_count());
  const auto is_listed = [&](const Node* value) {
    return is_instance(value) || (value->op == Op::phi && value->type == Type::ref);
  };
  const auto note = [&](const Node* value, const Use& use) {
    if (is_listed(value)) uses_[value->id].push_back(use);
  };
  const auto may_be_listed = [&](const Node* value) { return value->op == Op::virtual_object || is_listed(value); };
  const StateWalk states{graph};
  for (const Block* block : graph.blocks) {
    for (Node* phi : block->phis)
      for (size_t i = 0; i < phi->in.size(); ++i) note(phi->in[i], {phi, block->preds[i], &phi->in[i]});
    for (Node* node : block->nodes) {
      for (Node* const& input : node->in) note(input, {node, block, &input});
      if (node->site != nullptr && states.has_any(node->site->state, may_be_listed))
        for_each_kept_value(*node, [&](const Node* value) { note(value, {node, block, nullptr}); });
    }
  }
}

std::vector<bool> ObjectUses::liveness_of(const Node& object) const {
  std::vector<bool> is_live(graph_.block_count());
  std::vector<const Block*> work;
  for (const Use& use : of(object)) work.push_back(use.block);
  while (!work.empty()) {
    const Block* block = work.back();
    work.pop_back();
    if (block == object.block || is_live[block->id]) continue;
    is_live[block->id] = true;
    work.insert(work.end(), block->preds.begin(), block->preds.end());
  }
  return is_live;
}

bool ObjectUses::stays_local(const Node& instance, const Use& use) {
  const Node& user = *use.user;
  return use.input == nullptr ||
         (user.is_access() && user.address().size() == 1 && use.input == user.address().data() &&
          has_field(instance.exact, user.as<Access>().alias));
}

}  // namespace mda::jit::ir
