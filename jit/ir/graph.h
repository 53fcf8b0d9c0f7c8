// The SSA graph of one compilation. It has no exception edges: code that throws leaves its frame, and the handler
// runs as a continuation, as it does after a deoptimization. A FrameState lists the values that this needs.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <mda/jit/ir/ops.h>

namespace mda::jit {
struct Klass;
struct JavaMethod;
}  // namespace mda::jit

namespace mda::jit::ir {

struct Block;
struct Node;
template <class T>
using List = std::pmr::vector<T>;

// One activation of a method: the root, or an inlined call.
struct Scope {
  JavaMethod* method;
  const Scope* caller;
  uint32_t caller_bci;
  uint32_t index;
};

struct Position {
  const Scope* scope = nullptr;
  uint32_t bci = 0;
};

struct SlotValue {
  uint32_t slot;  // locals first, then the operand stack
  Node* value;
};

// The live values of one frame, and through `caller` of all frames outside it.
struct FrameState {
  Position at;
  uint32_t stack_depth;
  std::span<SlotValue> values;
  FrameState* caller;
};

// Memory that a load or store may touch. Any other value names one field.
using Alias = uintptr_t;
inline constexpr Alias immutable_alias = 0;  // an object's class, an array's length
inline constexpr Alias any_alias = 1;        // Unsafe, and fields that are not linked yet
inline constexpr Alias monitor_top_alias = 2;
inline constexpr Alias held_monitor_alias = 3;
inline constexpr Alias frame_buffer_alias = 4;
inline constexpr Alias mirror_alias = 5;
constexpr Alias array_alias(Width width) { return 6 + static_cast<Alias>(width); }

struct Node {
  Op op;
  Type type;
  Width width = Width::i32;
  uint8_t scale = 1;  // of a load's or store's index
  int8_t step = 1;    // what a probe adds
  Cond cond{};
  CallKind call_kind = CallKind::direct;
  TrapKind trap = TrapKind::none;
  Guess guess = Guess::none;
  bool non_null = false;
  bool grows = false;       // a phi of a loop, which may not have all its inputs yet
  bool counts_up = false;   // a phi that is never negative
  bool has_failed = false;  // a check that has thrown before: it is neither left to a fault nor hoisted
  bool of_site = false;     // a probe of SiteCounters, which level 4 has too
  uint32_t id = 0;
  uint32_t probes_before = 0;  // in its block, before a CounterPlan took them
  std::span<Node*> in{};
  int64_t imm = 0;
  Alias alias = immutable_alias;
  Klass* exact = nullptr;                // the class of a reference, where it is certain
  const uint64_t* counted_in = nullptr;  // a probe that stands for the total of this counter
  Position at{};
  Position origin{};  // where a hoisted guard came from
  FrameState* state = nullptr;
  std::span<SlotValue> held_counts{};  // what to add to the counter at each address, if the frame is left here
  Block* block = nullptr;
  Node* replacement = nullptr;

  bool is_constant() const { return op == Op::constant; }
  bool is_constant(int64_t value) const { return op == Op::constant && imm == value; }
  template <class T>
  T* pointer() const {
    return reinterpret_cast<T*>(imm);
  }
  bool is_range_check() const { return op == Op::guard && guess == Guess::in_bounds; }
  bool is_null_check() const {
    return op == Op::guard && cond.relation == Relation::ne && in[0]->type == Type::ref && in[1]->is_constant(0);
  }
  bool may_fault() const { return !has_failed && !in[0]->is_constant(); }  // of a null check
  // Of a load or store.
  std::span<Node*> address() const { return in.subspan(op == Op::store ? 1 : 0); }
  // Class initializers run arbitrary code, so linking counts as a call.
  bool clobbers_memory() const {
    return (op == Op::call && call_kind != CallKind::pure) || op == Op::link ||
           ((op == Op::store || op == Op::load) && alias == any_alias);
  }
};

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

// Owns every part of the IR, in an arena that is dropped whole.
class Graph {
 public:
  explicit Graph(std::pmr::memory_resource* memory)
      : arena(memory), blocks(memory), loops(memory), scopes(memory), constants_(memory) {}

  template <class T, class... Args>
  T* make(Args&&... args) {
    return new (arena->allocate(sizeof(T), alignof(T))) T{std::forward<Args>(args)...};
  }
  template <class T>
  std::span<T> make_array(size_t size) {
    T* items = static_cast<T*>(arena->allocate(size * sizeof(T), alignof(T)));  // NOLINT(bugprone-sizeof-expression)
    std::uninitialized_value_construct_n(items, size);
    return {items, size};
  }

  Block* new_block(double frequency);
  Node* new_node(Op op, Type type, std::span<Node* const> inputs);
  Node* new_node(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return new_node(op, type, std::span{inputs.begin(), inputs.size()});
  }
  Node* copy(const Node& original);
  Node* constant(Type type, int64_t bits);
  Node* int_constant(int64_t value) { return constant(Type::i32, value); }
  Node* new_phi(Block* block, Type type, std::span<Node* const> inputs);
  void add_phi_input(Node* phi, Node* input);
  // Inserts before the node that ends the block.
  void append(Block* block, Node* node);
  void end_with_jump(Block* from, Block* to);
  // Drops the edge's phi inputs too.
  void remove_edge(Block* from, Block* to);
  // Turns a branch into a jump to one of its successors.
  void keep_only_successor(Block* block, size_t index);

  Block* entry() const { return blocks.front(); }
  size_t size() const;                                 // the nodes in its blocks
  uint32_t node_count() const { return node_count_; }  // all ever made
  uint32_t block_count() const { return block_count_; }

  std::pmr::memory_resource* arena;
  List<Block*> blocks;  // reverse postorder during the passes, then the order of emission
  List<Loop*> loops;    // inner loops before the loops around them
  List<Scope*> scopes;
  std::span<Type> parameters;
  CodeKind tier = CodeKind::first;
  bool irreducible = false;
  bool allocates_in_vm = false;  // see SiteCounters
  uint32_t inlined_bytes = 0;
  // Classes whose initializers were still running: the code is wrong if one of them fails.
  std::vector<Klass*> assumed_initialized;

 private:
  struct ConstantHash {
    size_t operator()(const std::pair<Type, int64_t>& key) const {
      return static_cast<size_t>(key.second) * 8 + static_cast<size_t>(key.first);
    }
  };
  std::pmr::unordered_map<std::pair<Type, int64_t>, Node*, ConstantHash> constants_;
  uint32_t node_count_ = 0;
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

// Visits the values that must exist somewhere when `node` traps, looking through objects that were never allocated.
template <class Visit>
void for_each_kept_value(const Node& node, Visit&& visit) {
  const auto expand = [&](auto& self, Node* value) -> void {
    if (value->op != Op::virtual_object) return visit(value);
    for (Node* field : value->in) self(self, field);
  };
  for_each_state_value(node.state, [&](Node* value) { expand(expand, value); });
  for (const SlotValue& held : node.held_counts) visit(held.value);
}

// Points every input and state value at its replacement, and drops the replaced nodes.
void apply_replacements(Graph& graph);

// How often each node, by id, is an input or a state value.
std::vector<uint32_t> count_uses(const Graph& graph);

}  // namespace mda::jit::ir
