// Finds where an object escapes, and renames it from there on.
#include <mda/jit/passes/rare_escapes.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

constexpr double rare_share = 0.5;
constexpr size_t most_copies = 4;

// If there is no memory for the copy, its frames just end, since nothing tells what a handler would need.
bool can_throw_at(Position at) {
  for (const Scope* scope = at.scope; scope != nullptr; scope = scope->caller)
    if (scope->method->code.handler_count() != 0 || scope->method->is_synchronized()) return false;
  return at.scope != nullptr && at.scope->method->native == nullptr;
}

// The copy can take over only what it dominates.
bool is_needed_beyond(const Graph& graph, const Block& start, const std::vector<bool>& is_live) {
  for (const Block* block : graph.blocks)
    for (const Block* succ : block->succs)
      if (start.dominates(*block) && (succ == &start || !start.dominates(*succ)) && is_live[succ->id]) return true;
  return false;
}

// An allocation profile knows an object by the place where the program makes it.
bool counts_allocations(const Graph& graph) {
  const auto counts = [](const Node* node) {
    return node->op == Op::probe && node->as<Probe>().of == Probe::Of::allocation;
  };
  return std::ranges::any_of(graph.blocks,
                             [&](const Block* block) { return std::ranges::any_of(block->nodes, counts); });
}

}  // namespace

std::optional<std::vector<Node*>> rare_escapes(const Graph& graph, const ObjectUses& uses, const Node& object,
                                               double frequency,
                                               const std::function<bool(const ObjectUses::Use&)>& is_local) {
  std::vector<Node*> escapes;
  const auto comes_later = [&](const ObjectUses::Use& use) {
    return std::ranges::any_of(escapes, [&](const Node* escape) { return escape->block->dominates(*use.block); });
  };
  double room = rare_share * frequency;
  for (const ObjectUses::Use& use : uses.of(object)) {  // in reverse postorder
    if (use.user->op == Op::phi || is_local(use) || comes_later(use)) continue;
    if ((room -= use.block->frequency) < 0 || escapes.size() == most_copies || !can_throw_at(use.user->at))
      return std::nullopt;
    escapes.push_back(use.user);
  }
  if (escapes.empty()) return escapes;
  const std::vector<bool> is_live = uses.liveness_of(object);
  const auto flows_on = [&](const ObjectUses::Use& use) { return use.user->op == Op::phi && comes_later(use); };
  const auto is_needed = [&](const Node* escape) { return is_needed_beyond(graph, *escape->block, is_live); };
  if (std::ranges::any_of(uses.of(object), flows_on) || std::ranges::any_of(escapes, is_needed) ||
      counts_allocations(graph))
    return std::nullopt;
  return escapes;
}

void replace_from(Graph& graph, Node* escape, Node* object, const std::function<Node*(GraphWriter&)>& make) {
  Block& start = *escape->block;
  const std::vector<Node*> rest(std::ranges::find(start.nodes, escape), start.nodes.end());
  start.nodes.resize(start.nodes.size() - rest.size());
  GraphWriter out{graph, &start, escape->at};
  Node* made = make(out);
  start.nodes.insert(start.nodes.end(), rest.begin(), rest.end());

  const auto change = [&](Node* value) { return value == object ? made : value; };
  const auto rename = [&](Node* node) {
    std::ranges::replace(node->in, object, made);
    if (node->site != nullptr) node->site->state = changed(graph, node->site->state, change);
  };
  std::ranges::for_each(rest, rename);
  for (const Block* block : graph.blocks)
    if (block != &start && start.dominates(*block)) std::ranges::for_each(block->nodes, rename);
}

Node* write_copy(GraphWriter& out, Klass& klass, std::span<const JavaField* const> fields,
                 std::span<Node* const> values) {
  Node* copy = out.may_trap(out.append(Op::new_object, Type::ref, {}, &klass), TrapKind::allocate);
  copy->exact = &klass;
  copy->non_null = true;
  for (size_t i = 0; i < fields.size(); ++i) out.store_field(*fields[i], values[i], copy);
  return copy;
}

}  // namespace mda::jit::ir
