// The SSA graph of one compilation. It has no exception edges: a throw is a plain jump to its handler, or else leaves
// its frame, and the handler runs as a continuation, as after a deoptimization. A FrameState lists what that needs.
#pragma once

#include <mda/jit/ir/node.h>
#include <mda/jit/runtime/objects/low_memory.h>
#include <mda/profile/tiering/advisor.h>

#include <memory_resource>
#include <utility>
#include <vector>

namespace mda::jit::ir {

template <class T>
using List = std::pmr::vector<T>;

struct Loop {
  Block* header;
  Loop* parent = nullptr;
  uint32_t index = 0;
  uint32_t first = 0, size = 1;  // numbers the tree of loops so that each subtree is an interval
  List<Block*> blocks;           // in reverse postorder, those of inner loops included

  bool contains(const Block& block) const;
};

struct Block {
  Block(uint32_t number, std::pmr::memory_resource* arena)
      : id(number), phis(arena), nodes(arena), preds(arena), succs(arena) {}

  uint32_t id;
  List<Node*> phis;
  List<Node*> nodes;  // the last one ends the block
  // No edge is critical: the successors of a branch have no other predecessor.
  List<Block*> preds;
  List<Block*> succs;
  std::span<int32_t> keys;           // of a multi_branch, rising; key i leads to successor i + 1
  double frequency = 1;              // executions for each entry to the code
  FrameState* loop_entry = nullptr;  // in the block before a loop: where a hoisted guard resumes

  // Set by analyze_control_flow().
  uint32_t order = 0;
  Block* dominator = nullptr;
  uint32_t dominator_first = 0, dominator_last = 0;
  Loop* loop = nullptr;
  bool out_of_line = false;

  mutable uint32_t last_pred_index = 0;  // spares each of a switch's many arms a search

  Node* last() const { return nodes.back(); }
  bool is_loop_header() const { return loop != nullptr && loop->header == this; }
  bool dominates(const Block& other) const {
    return dominator_first <= other.dominator_first && other.dominator_first <= dominator_last;
  }
  size_t pred_index(const Block* pred) const;
};

inline bool Loop::contains(const Block& block) const {
  return block.loop != nullptr && block.loop->first - first < size;
}

// A call that the parser did not inline.
struct KeptCall {
  uint32_t scope, bci;
  const JavaMethod* callee;
  std::optional<tiering::Inlining> refusal;  // empty where the receiver picks the target
  uint32_t figure = 0;                       // what was held against a limit
};

// Owns every part of the IR, in an arena that is dropped whole.
class Graph {
 public:
  Graph(CodeKind code_kind, std::pmr::memory_resource* memory, LowMemory::Lease& code_data,
        LowMemory::Lease& code_counters)
      : kind(code_kind),
        has_proofs(kind != CodeKind::first),
        arena(memory),
        data(code_data),
        edge_counters(code_counters),
        blocks(memory),
        loops(memory),
        scopes(memory) {}

  template <class T, class... Args>
  T* make(Args&&... args) {
    return new (allocate<T>(1)) T{std::forward<Args>(args)...};
  }
  template <class T>
  std::span<T> make_array(size_t size) {
    T* items = allocate<T>(size);
    std::uninitialized_value_construct_n(items, size);
    return {items, size};
  }

  Block* new_block(double frequency);
  Node* new_node(Op op, Type type, std::span<Node* const> inputs, Detail detail = {});
  Node* new_node(Op op, Type type, std::initializer_list<Node*> inputs = {}, Detail detail = {}) {
    return new_node(op, type, std::span{inputs.begin(), inputs.size()}, detail);
  }
  Node* new_test(Op op, Type type, Test test) { return new_node(op, type, {test.a, test.b}, test.cond); }
  Node* copy(const Node& original);     // of one that cannot trap
  Node* copy_with_site(Node original);  // the two sites share their frame state
  Node* constant(Type type, int64_t bits);
  Node* int_constant(int64_t value) { return constant(Type::i32, value); }
  Node* class_constant(const Klass& klass);
  // The proof of a test that cannot fail, wherever it stands.
  Node* evident() { return constant(Type::proof, 0); }
  Type guard_type() const { return has_proofs ? Type::proof : Type::none; }
  Node* new_phi(Block* block, Type type, std::span<Node* const> inputs);
  void add_phi_input(Node* phi, Node* input);
  // Inserts before the node that ends the block, if it has one yet.
  void append(Block* block, Node* node);
  void end_with_jump(Block* from, Block* to);
  // Drops the edge's phi inputs too.
  void remove_edge(Block* from, Block* to);
  // Turns a branch into a jump to one of its successors.
  void keep_only_successor(Block* block, size_t index);
  // Turns a guard that cannot hold into the end of its block. The caller drops the nodes after it.
  void end_at(Node* guard);

  Block* entry() const { return blocks.front(); }
  size_t size() const;                                 // the nodes in its blocks
  uint32_t node_count() const { return node_count_; }  // all ever made
  uint32_t instruction_count() const { return node_count_ - proof_count_; }
  uint32_t block_count() const { return block_count_; }

  const CodeKind kind;
  // While this is set, a load's inputs include every test that makes it safe, so it may go wherever they are defined.
  // Afterwards no load may move up.
  bool has_proofs;
  std::pmr::memory_resource* arena;
  LowMemory::Lease &data, &edge_counters;  // of the code
  List<Block*> blocks;                     // reverse postorder during the passes, then the order of emission
  List<Loop*> loops;                       // inner loops before the loops around them
  List<Scope*> scopes;
  std::span<Type> parameters;

  bool irreducible = false;
  bool has_untyped_words = false;  // an i64 may hold a reference
  bool allocates_in_vm = false;    // see SiteCounters
  bool has_avx512 = false;
  mutable uint32_t state_walks = 0;
  uint32_t inlined_bytes = 0;
  // Classes whose initializers were still running: the code is wrong if one of them fails.
  std::vector<Klass*> assumed_initialized;
  std::vector<Object*> objects;      // that its constants name, unless it is first code
  std::vector<KeptCall> kept_calls;  // first code notes none

 private:
  // The arena is asked for a chunk at a time, since each request is a virtual call.
  template <class T>
  T* allocate(size_t count) {
    static_assert(alignof(T) <= alignof(void*));
    const size_t words = (count * sizeof(T) + sizeof(void*) - 1) / sizeof(void*);  // NOLINT(bugprone-sizeof-expression)
    if (words > chunk_.size()) take_chunk(words);
    return reinterpret_cast<T*>(std::exchange(chunk_, chunk_.subspan(words)).data());
  }
  void take_chunk(size_t fewest_words);
  Node*& place_of_constant(Type type, int64_t bits);

  std::span<void*> chunk_;
  std::span<Node*> constants_;  // a hash table with linear probing, at most half full
  size_t constant_count_ = 0;
  uint32_t node_count_ = 0, proof_count_ = 0;
  uint32_t block_count_ = 0;
};

// Follows replacements, and shortens the chain for the next caller.
inline Node* resolve(Node*& value) {
  while (value->replacement != nullptr) value = value->replacement;
  return value;
}

template <class Visit>
void for_each_state_value(FrameState* state, Visit&& visit) {
  for (; state != nullptr; state = state->caller)
    for (SlotValue& entry : state->values) visit(entry.value);
}

// The sites of an inlined method share all its callers' states, which a pass over the graph need not see again and
// again.
class StateWalk {
 public:
  explicit StateWalk(const Graph& graph) : id_(++graph.state_walks) {}

  // Leaves out the states that this walk has seen.
  void visit_once(FrameState* state, const auto& visit) const {
    for (; state != nullptr && std::exchange(state->last_walk, id_) != id_; state = state->caller)
      for (SlotValue& entry : state->values) visit(entry.value);
  }
  // Every call must ask the same.
  bool has_any(FrameState* state, const auto& is_wanted) const {
    if (state == nullptr || state->last_walk == id_) return false;
    for (const SlotValue& entry : state->values)
      if (is_wanted(entry.value)) return true;
    if (has_any(state->caller, is_wanted)) return true;
    state->last_walk = id_;
    return false;
  }

 private:
  const uint32_t id_;
};

// Visits a value, or else the fields of an object that was never allocated.
void for_each_part(Node* value, const auto& visit) {
  if (value->op != Op::virtual_object) return visit(value);
  for (Node* field : value->in) for_each_part(field, visit);
}

// Visits the values that must exist somewhere when `node` traps.
template <class Visit>
void for_each_kept_value(const Node& node, Visit&& visit) {
  if (node.site == nullptr) return;
  for_each_state_value(node.site->state, [&](Node* value) { for_each_part(value, visit); });
  for (const HeldCount& held : node.site->held_counts) visit(held.value);
}

// Points every input and state value at its replacement, and drops the replaced nodes.
void apply_replacements(Graph& graph);

// How often each node, by id, is an input or a value of a state, however many sites share that.
std::vector<uint32_t> count_uses(const Graph& graph);

}  // namespace mda::jit::ir
