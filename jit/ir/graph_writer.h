// Appends nodes to a graph along one path at a time, folding what it can. It knows nothing of bytecode.
#pragma once

#include <mda/jit/ir/simplify.h>

namespace mda::jit {
struct JavaField;
}  // namespace mda::jit

namespace mda::jit::ir {

// What a test on the way here showed about a reference: it is not null, and perhaps of this very class.
struct Fact {
  const Node* object;
  Node* checked;  // the same, behind that test
  Klass* exact;
  const Fact* earlier;
  uint32_t depth;
};
const Fact* common_facts(const Fact* a, const Fact* b);

// The open end of a path. It has no block if it cannot be reached.
struct Path {
  Block* block = nullptr;
  const Fact* facts = nullptr;
};

// Paths that will meet, each with the value that it yields, if any.
struct Join {
  explicit Join(std::pmr::memory_resource* arena) : paths(arena), values(arena) {}
  List<Path> paths;
  List<Node*> values;
};

class GraphWriter {
 public:
  // Writes at the end of `block`, but ahead of any node that ends it.
  GraphWriter(Graph& target, Block* block, Position position = {}) : graph(target), path{block}, at(position) {}

  bool reachable() const { return path.block != nullptr; }
  double frequency() const { return reachable() ? path.block->frequency : 0; }

  Node* int_constant(int64_t value) { return graph.int_constant(value); }
  Node* long_constant(int64_t value) { return graph.constant(Type::i64, value); }
  Node* address(const void* pointer) { return long_constant(reinterpret_cast<intptr_t>(pointer)); }
  Node* class_constant(const Klass& klass) { return graph.class_constant(klass); }
  Node* null() { return graph.constant(Type::ref, 0); }
  Node* object_constant(void* object);

  Node* append(Node* node);
  Node* append(Op op, Type type, std::initializer_list<Node*> inputs = {}, Detail detail = {}) {
    return append(graph.new_node(op, type, inputs, detail));
  }
  // Lets a node stop for the VM at the current position.
  Node* may_trap(Node* node, TrapKind kind, FrameState* state = nullptr, Guess guess = Guess::none);

  // These append unless the result folds.
  Node* compute(Node* node);
  Node* compute(Op op, Type type, std::initializer_list<Node*> inputs, Detail detail = {}) {
    return compute(graph.new_node(op, type, inputs, detail));
  }
  Node* compute(Op op, Node* a, Node* b) { return compute(op, a->type, {a, b}); }
  Node* convert(Type type, Node* value) { return compute(Op::convert, type, {value}); }
  Node* narrow(Width width, Node* value) { return compute(Op::narrow, Type::i32, {value}, width); }
  Node* select(Test test, Node* if_true, Node* if_false);

  // A load's base must be checked() for all that makes it safe. An index is scaled by the width, unless it is an i64,
  // which counts bytes.
  Node* load(Width width, Alias alias, Node* base, size_t offset, Node* index = nullptr);
  Node* store(Width width, Alias alias, Node* value, Node* base, size_t offset, Node* index = nullptr);
  // Of an instance, as a plain access even if the field is volatile.
  Node* load_field(const JavaField& field, Node* object);
  void store_field(const JavaField& field, Node* value, Node* object);
  // Of the thread's own copy of a variable among the Counters.
  Node* load_own(Width width, Alias alias, const void* variable);
  void store_own(Width width, Alias alias, Node* value, const void* variable);
  void fence(Fence fence) { append(Op::fence, Type::none, {}, fence); }
  Node* class_of(Node* object);
  Node* length_of(Node* array);

  // Proofs, beside guards. Each is null where there is nothing to wait for.
  Node* known(Test test);  // on the side of a split where it holds
  Node* reached();
  // The object, in a form that nothing can use ahead of `proof`.
  Node* checked(Node* object, Node* proof);

  // Goes on where the test holds, and returns the path where it does not.
  Path split(Test test, double probability);
  // Returns the paths of the default and then of each key.
  std::span<Path> split(Node* key, std::span<int32_t> keys, std::span<const double> probabilities);
  void end(Node* last);
  void arrive(Join& join, Node* value = nullptr);
  // Goes on where the paths meet, and returns their value.
  Node* finish(Join& join);
  void merge(std::span<const Path> paths);
  // One value for each path just merged; null unless all are of one type.
  Node* merge_values(std::span<Node* const> values);

  // Notes what `proof` shows, and returns the object checked by it.
  Node* learn(Node* object, Node* proof, Klass* exact = nullptr);
  // These rest on the tests so far, so what relies on their answer must use the object as recall() returns it.
  bool is_non_null(const Node* object) const { return unchecked(object)->non_null || find_fact(object) != nullptr; }
  Klass* exact_class(const Node* object) const;
  Node* recall(Node* object);

  Graph& graph;
  Path path;
  Position at;
  bool folds_branches = true;  // false keeps the paths that a constant rules out

 private:
  const Fact* find_fact(const Node* object) const;
  Path fork(Block* from, double probability);
};

}  // namespace mda::jit::ir
