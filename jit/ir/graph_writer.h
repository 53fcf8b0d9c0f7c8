// Appends nodes to a graph along one path at a time, folding what it can. It knows nothing of bytecode.
#pragma once

#include <mda/jit/ir/simplify.h>

namespace mda::jit::ir {

// What a test on the way here showed about a reference: it is not null, and perhaps of this very class.
struct Fact {
  const Node* value;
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
  explicit GraphWriter(Graph& target) : graph(target), path{target.new_block(1)} {}

  bool reachable() const { return path.block != nullptr; }
  double frequency() const { return reachable() ? path.block->frequency : 0; }

  Node* int_constant(int64_t value) { return graph.int_constant(value); }
  Node* address(const void* pointer) { return graph.constant(Type::i64, reinterpret_cast<intptr_t>(pointer)); }
  Node* class_constant(const Klass& klass) { return int_constant(reinterpret_cast<intptr_t>(&klass)); }
  Node* null() { return graph.constant(Type::ref, 0); }
  Node* object_constant(void* object);

  Node* make(Op op, Type type, std::initializer_list<Node*> inputs = {}) { return graph.new_node(op, type, inputs); }
  Node* append(Node* node);
  Node* compute(Node* node);  // appends it unless it folds
  Node* compute(Op op, Type type, std::initializer_list<Node*> inputs) { return compute(make(op, type, inputs)); }
  Node* compute(Op op, Node* a, Node* b) { return compute(op, a->type, {a, b}); }
  Node* select(Test test, Node* if_true, Node* if_false);
  Node* narrow(Width width, Node* value);

  // An index is scaled by the width, unless it is an i64, which counts bytes.
  Node* load(Width width, Alias alias, Node* base, int64_t offset, Node* index = nullptr);
  void store(Width width, Alias alias, Node* value, Node* base, int64_t offset, Node* index = nullptr);
  Node* class_of(Node* object);
  Node* length_of(Node* array);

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

  void learn(const Node* value, Klass* exact = nullptr);
  bool is_non_null(const Node* value) const { return value->non_null || find_fact(value) != nullptr; }
  Klass* exact_class(const Node* value) const;

  Graph& graph;
  Path path;
  Position at;
  bool folds_branches = true;  // false keeps the paths that a constant rules out

 private:
  const Fact* find_fact(const Node* value) const;
  Node* access(Node* node, Width width, Alias alias, int64_t offset);
  Path fork(Block* from, double probability);
};

}  // namespace mda::jit::ir
