// Appends nodes to a graph along one path at a time.
#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/runtime/objects/klass.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

// Older facts are left for value numbering to find.
constexpr int facts_searched = 24;

uint32_t depth_of(const Fact* fact) { return fact == nullptr ? 0 : fact->depth; }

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
  if (object != nullptr) node->exact = &static_cast<Object*>(object)->klass();
  return node;
}

Node* GraphWriter::append(Node* node) {
  node->at = at;
  node->block = path.block;
  if (reachable()) path.block->nodes.push_back(node);
  return node;
}

Node* GraphWriter::compute(Node* node) {
  Node* simpler = simplify(graph, node);
  return simpler == node ? append(node) : simpler;
}

Node* GraphWriter::select(Test test, Node* if_true, Node* if_false) {
  Node* node = make(Op::select, if_true->type, {test.a, test.b, if_true, if_false});
  node->cond = test.cond;
  return compute(node);
}

Node* GraphWriter::narrow(Width width, Node* value) {
  Node* node = make(Op::narrow, Type::i32, {value});
  node->width = width;
  return compute(node);
}

Node* GraphWriter::access(Node* node, Width width, Alias alias, int64_t offset) {
  node->width = width;
  node->alias = alias;
  node->imm = offset;
  const auto address = node->address();
  if (address.size() == 2 && address[1]->type == Type::i32) node->scale = static_cast<uint8_t>(size_of(width));
  return compute(node);
}

Node* GraphWriter::load(Width width, Alias alias, Node* base, int64_t offset, Node* index) {
  const Type type = type_of(width);
  return access(index != nullptr ? make(Op::load, type, {base, index}) : make(Op::load, type, {base}), width, alias,
                offset);
}

void GraphWriter::store(Width width, Alias alias, Node* value, Node* base, int64_t offset, Node* index) {
  access(
      index != nullptr ? make(Op::store, Type::none, {value, base, index}) : make(Op::store, Type::none, {value, base}),
      width, alias, offset);
}

Node* GraphWriter::class_of(Node* object) {
  const Klass* exact = exact_class(object);
  return exact != nullptr ? class_constant(*exact) : load(Width::i32, immutable_alias, object, 0);
}

Node* GraphWriter::length_of(Node* array) { return load(Width::i32, immutable_alias, array, array_length_offset); }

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
  Node* branch = append(make(Op::branch, Type::none, {test.a, test.b}));
  branch->cond = test.cond;
  Block* from = path.block;
  path = fork(from, probability);
  return fork(from, 1 - probability);
}

std::span<Path> GraphWriter::split(Node* key, std::span<int32_t> keys, std::span<const double> probabilities) {
  const auto paths = graph.make_array<Path>(keys.size() + 1);
  if ((key->is_constant() && folds_branches) || keys.empty()) {
    const auto found = std::find(keys.begin(), keys.end(), key->imm);
    paths[found == keys.end() ? 0 : static_cast<size_t>(found - keys.begin()) + 1] = path;
  } else if (reachable()) {
    append(make(Op::multi_branch, Type::none, {key}));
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
  bool same = true, non_null = true, exact = true;
  for (const Node* value : values) {
    if (value == nullptr || value->type != first->type) return nullptr;
    same &= value == first;
    non_null &= value->non_null;
    exact &= value->exact == first->exact;
  }
  if (same) return first;
  Node* phi = graph.new_phi(path.block, first->type, values);
  phi->non_null = non_null;
  phi->exact = exact ? first->exact : nullptr;
  return phi;
}

void GraphWriter::learn(const Node* value, Klass* exact) {
  path.facts = graph.make<Fact>(value, exact, path.facts, depth_of(path.facts) + 1);
}

const Fact* GraphWriter::find_fact(const Node* value) const {
  const Fact* fact = path.facts;
  for (int i = 0; i < facts_searched && fact != nullptr; ++i, fact = fact->earlier)
    if (fact->value == value) return fact;
  return nullptr;
}

Klass* GraphWriter::exact_class(const Node* value) const {
  if (value->exact != nullptr) return value->exact;
  const Fact* fact = find_fact(value);
  return fact != nullptr ? fact->exact : nullptr;
}

}  // namespace mda::jit::ir
