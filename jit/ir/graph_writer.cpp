// Appends nodes to a graph along one path at a time.
#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/runtime/objects/klass.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

// Older facts are left for value numbering to find.
constexpr int facts_searched = 24;

uint32_t depth_of(const Fact* fact) { return fact == nullptr ? 0 : fact->depth; }

Access access_to(Width width, Alias alias, size_t offset, const Node* index) {
  const bool is_scaled = index != nullptr && index->type == Type::i32;
  return {alias, static_cast<int32_t>(offset), width, static_cast<uint8_t>(is_scaled ? size_of(width) : 1)};
}

// Whether `value` is `other` behind further checks, or none.
bool includes_checks(const Node* value, const Node* other) {
  while (value != other && value->op == Op::checked) value = value->in[0];
  return value == other;
}

}  // namespace

const Fact* common_facts(const Fact* a, const Fact* b) {
  while (a != b) {
    if (depth_of(a) > depth_of(b))
      a = a->earlier;
    else
      b = b->earlier;
  }
  return a;
}

Node* GraphWriter::object_constant(void* object) {
  Node* node = graph.constant(Type::ref, reinterpret_cast<intptr_t>(object));
  if (object == nullptr || node->exact != nullptr) return node;
  node->exact = &static_cast<Object*>(object)->klass();
  if (graph.kind != CodeKind::first) graph.objects.push_back(static_cast<Object*>(object));
  return node;
}

Node* GraphWriter::append(Node* node) {
  node->at = at;
  if (reachable()) graph.append(path.block, node);
  return node;
}

Node* GraphWriter::may_trap(Node* node, TrapKind kind, FrameState* state, Guess guess) {
  node->site = graph.make<TrapSite>(kind, at, state, guess);
  return node;
}

Node* GraphWriter::compute(Node* node) {
  Node* simpler = simplify(graph, node);
  return simpler == node ? append(node) : simpler;
}

Node* GraphWriter::select(Test test, Node* if_true, Node* if_false) {
  return compute(Op::select, if_true->type, {test.a, test.b, if_true, if_false}, test.cond);
}

Node* GraphWriter::load(Width width, Alias alias, Node* base, size_t offset, Node* index) {
  Node* inputs[] = {base, index};
  return compute(graph.new_node(Op::load, type_of(width), {inputs, index != nullptr ? 2U : 1U},
                                access_to(width, alias, offset, index)));
}

// A store never moves, so it needs no proof. A constant is pinned, and a static field is a root, so neither needs a
// card.
Node* GraphWriter::store(Width width, Alias alias, Node* value, Node* base, size_t offset, Node* index) {
  Node* inputs[] = {value, unchecked(base), index};
  Access access = access_to(width, alias, offset, index);
  if (width == Width::ref && base->type == Type::ref && !unchecked(value)->is_constant())
    access.card =
        index == nullptr && alias != Alias::any && alias != element_alias(width) ? Card::of_object : Card::of_slot;
  return append(graph.new_node(Op::store, Type::none, {inputs, index != nullptr ? 3U : 2U}, access));
}

Node* GraphWriter::load_field(const JavaField& field, Node* object) {
  return load(width_of(field.kind), alias_of(&field), object, field.offset);
}

void GraphWriter::store_field(const JavaField& field, Node* value, Node* object) {
  store(width_of(field.kind), alias_of(&field), value, object, field.offset);
}

Node* GraphWriter::load_own(Width width, Alias alias, const void* variable) {
  Node* node = load(width, alias, address(variable), 0);
  node->as<Access>().per_thread = true;
  return node;
}

void GraphWriter::store_own(Width width, Alias alias, Node* value, const void* variable) {
  store(width, alias, value, address(variable), 0)->as<Access>().per_thread = true;
}

Node* GraphWriter::class_of(Node* object) {
  const Klass* exact = exact_class(object);
  return exact != nullptr ? class_constant(*exact) : load(Width::i32, Alias::immutable, object, 0);
}

Node* GraphWriter::length_of(Node* array) { return load(Width::i32, Alias::immutable, array, array_length_offset); }

Node* GraphWriter::known(Test test) {
  if (!graph.has_proofs || !reachable() || simplify(test).has_value()) return nullptr;
  return append(graph.new_test(Op::known, Type::proof, test));
}

Node* GraphWriter::reached() { return graph.has_proofs ? append(Op::reached, Type::proof) : nullptr; }

Node* GraphWriter::checked(Node* object, Node* proof) {
  return graph.has_proofs && proof != nullptr ? compute(Op::checked, Type::ref, {object, proof}) : object;
}

Path GraphWriter::fork(Block* from, double probability) {
  Block* block = graph.new_block(from->frequency * probability);
  block->preds.push_back(from);
  from->succs.push_back(block);
  return {block, path.facts};
}

Path GraphWriter::split(Test test, double probability) {
  if (!reachable()) return {};
  if (const auto outcome = simplify(test); outcome && folds_branches)
    return *outcome ? Path{} : std::exchange(path, {});
  append(graph.new_test(Op::branch, Type::none, test));
  Block* from = path.block;
  path = fork(from, probability);
  return fork(from, 1 - probability);
}

std::span<Path> GraphWriter::split(Node* key, std::span<int32_t> keys, std::span<const double> probabilities) {
  const auto paths = graph.make_array<Path>(keys.size() + 1);
  if ((key->is_constant() && folds_branches) || keys.empty()) {
    const auto found = keys.empty() ? keys.end() : std::find(keys.begin(), keys.end(), key->bits());
    paths[found == keys.end() ? 0 : static_cast<size_t>(found - keys.begin()) + 1] = path;
  } else if (reachable()) {
    append(Op::multi_branch, Type::none, {key});
    path.block->keys = keys;
    for (size_t i = 0; i < paths.size(); ++i) paths[i] = fork(path.block, probabilities[i]);
  }
  path = {};
  return paths;
}

void GraphWriter::end(Node* last) {
  append(last);
  path = {};
}

void GraphWriter::arrive(Join& join, Node* value) {
  if (!reachable()) return;
  join.paths.push_back(std::exchange(path, {}));
  join.values.push_back(value);
}

Node* GraphWriter::finish(Join& join) {
  merge(join.paths);
  return merge_values(join.values);
}

void GraphWriter::merge(std::span<const Path> paths) {
  path = paths.empty() ? Path{} : paths[0];
  if (paths.size() < 2) return;
  path.block = graph.new_block(0);
  for (const Path& arriving : paths) {
    graph.end_with_jump(arriving.block, path.block);
    path.block->frequency += arriving.block->frequency;
    path.facts = common_facts(path.facts, arriving.facts);
  }
}

Node* GraphWriter::merge_values(std::span<Node* const> values) {
  if (values.empty()) return nullptr;
  Node* first = values[0];
  bool same = true, same_object = true, non_null = true, exact = true;
  for (const Node* value : values) {
    if (value == nullptr || value->type != first->type) return nullptr;
    same &= value == first;
    same_object &= unchecked(value) == unchecked(first);
    non_null &= unchecked(value)->non_null;
    exact &= unchecked(value)->exact == unchecked(first)->exact;
  }
  if (same) return first;
  // Each path has checked it in its own way.
  if (same_object) return checked(unchecked(first), reached());
  Node* phi = graph.new_phi(path.block, first->type, values);
  phi->non_null = non_null;
  phi->exact = exact ? unchecked(first)->exact : nullptr;
  return phi;
}

Node* GraphWriter::learn(Node* object, Node* proof, Klass* exact) {
  Node* result = checked(recall(object), proof);
  path.facts = graph.make<Fact>(unchecked(object), result, exact, path.facts, depth_of(path.facts) + 1);
  return result;
}

Node* GraphWriter::recall(Node* object) {
  const Fact* fact = graph.has_proofs ? find_fact(object) : nullptr;
  if (fact == nullptr || includes_checks(object, fact->checked)) return object;
  return includes_checks(fact->checked, object) ? fact->checked : checked(object, fact->checked);
}

const Fact* GraphWriter::find_fact(const Node* object) const {
  object = unchecked(object);
  const Fact* fact = path.facts;
  for (int i = 0; i < facts_searched && fact != nullptr; ++i, fact = fact->earlier)
    if (fact->object == object) return fact;
  return nullptr;
}

Klass* GraphWriter::exact_class(const Node* object) const {
  if (Klass* exact = unchecked(object)->exact) return exact;
  const Fact* fact = find_fact(object);
  return fact != nullptr ? fact->exact : nullptr;
}

}  // namespace mda::jit::ir
