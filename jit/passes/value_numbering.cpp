// Removes what dominating code has already computed, loaded, stored or tested, in one walk in reverse postorder.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/passes/memory_effects.h>
#include <mda/jit/passes/passes.h>
#include <mda/jit/ir/simplify.h>

#include <array>
#include <bit>

namespace mda::jit::ir {
namespace {

constexpr size_t most_known_cells = 48;

// A place in memory whose content is known.
struct KnownCell {
  Alias alias;
  const Node* base;
  const Node* index;
  int64_t offset;
  Node* value;

  static KnownCell of(const Node& access, Node* value) {
    const auto address = access.address();
    return {access.alias, address[0], address.size() > 1 ? address[1] : nullptr, access.imm, value};
  }
  bool same_place(const KnownCell& other) const {
    return alias == other.alias && base == other.base && index == other.index && offset == other.offset;
  }
  bool operator==(const KnownCell&) const = default;
};
using KnownMemory = std::vector<KnownCell>;

bool is_allocation(const Node* node) { return node->op == Op::new_object || node->op == Op::new_array; }

// An index as another value plus a constant.
std::pair<const Node*, int64_t> split_index(const Node* index) {
  if (index->is_constant()) return {nullptr, index->imm};
  if (index->op == Op::add && index->in[1]->is_constant()) return {index->in[0], index->in[1]->imm};
  return {index, 0};
}

bool may_overlap(const KnownCell& a, const KnownCell& b) {
  if (a.alias != b.alias) return false;
  const auto older = [](const Node* node) {
    return is_allocation(node) || node->op == Op::parameter || node->is_constant();
  };
  const bool distinct = (a.base->is_constant() && b.base->is_constant()) || (is_allocation(a.base) && older(b.base)) ||
                        (is_allocation(b.base) && older(a.base));
  if (a.base != b.base && distinct) return false;
  if (a.index == nullptr || b.index == nullptr) return true;
  const auto [x, x_offset] = split_index(a.index);
  const auto [y, y_offset] = split_index(b.index);
  return x != y || x_offset == y_offset;
}

// The orderings of a and b that a test allows: signed less, equal, signed greater, crossed with the unsigned ones.
unsigned outcomes(Relation relation) {
  constexpr unsigned is_equal = 1, signed_less = 0b00110, signed_greater = 0b11000, unsigned_less = 0b01010,
                     unsigned_greater = 0b10100;
  constexpr unsigned by_relation[] = {is_equal, signed_less, signed_greater, unsigned_less, unsigned_greater};
  const unsigned allowed = by_relation[static_cast<int>(relation) / 2];
  return static_cast<int>(relation) % 2 == 0 ? allowed : 0b11111 & ~allowed;
}

class ValueNumbering {
 public:
  explicit ValueNumbering(Graph& graph)
      : graph_(graph),
        effects_(loop_effects(graph)),
        memory_out_(graph.block_count()),
        values_(std::bit_ceil(graph.node_count()), graph.arena),
        tests_(values_.size(), graph.arena) {}

  void run() {
    for (Block* block : graph_.blocks) visit(*block);
    if (changed_flow_) analyze_control_flow(graph_);
    apply_replacements(graph_);
    remove_trivial_phis(graph_);
  }

 private:
  struct KnownValue {
    Node* node;
    KnownValue* next;
  };
  struct KnownTest {
    Test test;
    const Block* from;
    KnownTest* next;
  };

  void visit(Block& block) {
    block_ = &block;
    enter_memory();
    if (block.preds.size() == 1 && block.preds[0]->last()->op == Op::branch) {
      const Test test = Test::of(*block.preds[0]->last());
      remember(block.preds[0]->succs[0] == &block ? test : test.negated());
    }
    std::erase_if(block.nodes, [&](Node* node) {
      for (Node*& input : node->in) resolve(input);
      return is_redundant(node);
    });
    if (const Node* last = block.last(); last->op == Op::branch) {
      if (const auto outcome = decide(*block.last())) {
        graph_.keep_only_successor(&block, *outcome ? 0 : 1);
        changed_flow_ = true;
      }
    }
    memory_out_[block.id] = memory_;
  }

  void enter_memory() {
    memory_.clear();
    bool first = true;
    for (const Block* pred : block_->preds) {
      if (pred->order >= block_->order) continue;
      const KnownMemory& arriving = memory_out_[pred->id];
      if (std::exchange(first, false))
        memory_ = arriving;
      else
        std::erase_if(memory_, [&](const KnownCell& cell) {
          return std::find(arriving.begin(), arriving.end(), cell) == arriving.end();
        });
    }
    if (graph_.irreducible && block_->preds.size() > 1) memory_.clear();
    if (block_->is_loop_header())
      std::erase_if(memory_,
                    [&](const KnownCell& cell) { return effects_[block_->loop->index].may_change(cell.alias); });
  }

  bool is_redundant(Node* node) {
    if (node->clobbers_memory()) {
      memory_.clear();
    } else if (node->op == Op::guard) {
      if (decide(*node).value_or(false)) return true;
      remember(Test::of(*node));
    } else if (node->op == Op::store) {
      return store(*node);
    } else if (node->op == Op::load && node->alias != immutable_alias) {
      load(node);
    } else if (has_trait(node->op, trait_pure) || node->op == Op::load || node->op == Op::store_check) {
      Node* simpler = simplify(graph_, node);
      if (simpler == node) simpler = find_or_add(node);
      if (simpler != node) node->replacement = simpler;
    }
    return node->replacement != nullptr;
  }

  void know(const KnownCell& cell) {
    if (memory_.size() == most_known_cells) memory_.erase(memory_.begin());
    memory_.push_back(cell);
  }

  void load(Node* node) {
    const KnownCell cell = KnownCell::of(*node, node);
    const auto known =
        std::find_if(memory_.begin(), memory_.end(), [&](const KnownCell& c) { return c.same_place(cell); });
    if (known != memory_.end())
      node->replacement = known->value;
    else
      know(cell);
  }

  bool store(const Node& node) {
    const KnownCell cell = KnownCell::of(node, node.in[0]);
    if (std::find(memory_.begin(), memory_.end(), cell) != memory_.end()) return true;
    std::erase_if(memory_, [&](const KnownCell& other) { return may_overlap(cell, other); });
    const Range range = range_of(cell.value);
    const Range fits = range_of(node.width);
    if (size_of(node.width) >= 4 || (range.min >= fits.min && range.max <= fits.max)) know(cell);
    return false;
  }

  Node* find_or_add(Node* node) {
    if (has_trait(node->op, trait_commutative) && !node->in[1]->is_constant() && node->in[0]->id > node->in[1]->id &&
        !is_float(node->type))
      std::swap(node->in[0], node->in[1]);
    size_t hash = static_cast<size_t>(node->op) + static_cast<size_t>(node->imm);
    for (const Node* input : node->in) hash = hash * 31 + input->id;
    KnownValue*& bucket = values_[hash & (values_.size() - 1)];
    for (const KnownValue* known = bucket; known != nullptr; known = known->next) {
      const Node& other = *known->node;
      if (other.op == node->op && other.type == node->type && other.imm == node->imm && other.width == node->width &&
          other.cond == node->cond && std::equal(other.in.begin(), other.in.end(), node->in.begin(), node->in.end()) &&
          other.block->dominates(*block_))
        return known->node;
    }
    bucket = graph_.make<KnownValue>(node, bucket);
    return node;
  }

  // Tests against different constants share a bucket, since one can settle another.
  KnownTest*& bucket_of(Test& test) {
    if (test.a->is_constant() || (!test.b->is_constant() && test.a->id > test.b->id))
      test = {test.cond.swapped(), test.b, test.a};
    return tests_[(test.a->id * 31 + (test.b->is_constant() ? 0 : test.b->id)) & (tests_.size() - 1)];
  }

  void remember(Test test) {
    if (is_float(test.a->type)) return;
    KnownTest*& bucket = bucket_of(test);
    bucket = graph_.make<KnownTest>(test, block_, bucket);
  }

  static std::optional<bool> follows_from(const Test& known, const Test& test) {
    const Relation relation = known.cond.relation;
    if (known.b == test.b) {
      const unsigned possible = outcomes(relation);
      const unsigned passing = outcomes(test.cond.relation);
      return (possible & ~passing) == 0  ? std::optional{true}
             : (possible & passing) == 0 ? std::optional{false}
                                         : std::nullopt;
    }
    if (!known.b->is_constant() || !test.b->is_constant()) return std::nullopt;
    const int64_t limit = known.b->imm;
    Range range = range_of(test.a);
    if (relation == Relation::eq)
      range = {limit, limit};
    else if (test.a->type != Type::i32)
      return std::nullopt;
    else if (relation == Relation::lt || relation == Relation::le)
      range.max = limit - (relation == Relation::lt ? 1 : 0);
    else if (relation == Relation::below && limit > 0)
      range = {0, limit - 1};
    else if (relation == Relation::gt || relation == Relation::ge ||
             (relation == Relation::above && range.min >= 0 && limit >= 0))
      range.min = limit + (relation == Relation::ge ? 0 : 1);
    return ir::decide(test.cond.relation, range, {test.b->imm, test.b->imm});
  }

  std::optional<bool> decide(Node& node) {
    Test test = Test::of(node);
    if (const auto outcome = simplify(test)) return outcome;
    if (!node.is_range_check()) test.store_in(node);
    if (is_float(test.a->type)) return std::nullopt;
    for (const KnownTest* known = bucket_of(test); known != nullptr; known = known->next)
      if (known->test.a == test.a && known->from->dominates(*block_))
        if (const auto outcome = follows_from(known->test, test)) return outcome;
    return std::nullopt;
  }

  Graph& graph_;
  std::vector<MemoryEffects> effects_;
  std::vector<KnownMemory> memory_out_;
  KnownMemory memory_;
  List<KnownValue*> values_;
  List<KnownTest*> tests_;
  Block* block_ = nullptr;
  bool changed_flow_ = false;
};

}  // namespace

void number_values(Graph& graph) { ValueNumbering{graph}.run(); }

}  // namespace mda::jit::ir
