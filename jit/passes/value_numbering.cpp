// Removes what dominating code has already computed, loaded, stored or tested, in one walk in reverse postorder.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/frame_states.h>
#include <mda/jit/ir/simplify.h>
#include <mda/jit/passes/known_memory.h>
#include <mda/jit/passes/known_tests.h>
#include <mda/jit/passes/passes.h>

#include <bit>

namespace mda::jit::ir {
namespace {

// A load gives the same value whatever its object has been checked for.
const Node* identity_of(const Node& user, const Node* input) { return user.op == Op::load ? unchecked(input) : input; }

bool is_same_value(const Node& a, const Node& b) {
  return a.op == b.op && a.type == b.type && a.detail == b.detail &&
         std::equal(a.in.begin(), a.in.end(), b.in.begin(), b.in.end(),
                    [&](const Node* x, const Node* y) { return identity_of(a, x) == identity_of(b, y); });
}

class ValueNumbering {
 public:
  explicit ValueNumbering(Graph& graph)
      : graph_(graph),
        effects_(loop_effects(graph)),
        memory_out_(graph.block_count()),
        values_(std::bit_ceil(graph.node_count()), graph.arena),
        tests_(graph),
        new_proofs_(graph.arena),
        states_(graph) {}

  void run() {
    for (Block* block : graph_.blocks) visit(*block);
    for (Node* proof : new_proofs_) proof->block->nodes.insert(proof->block->nodes.begin(), proof);
    if (changed_flow_) analyze_control_flow(graph_);
    apply_replacements(graph_);
    remove_trivial_phis(graph_);
  }

 private:
  struct KnownValue {
    Node* node;
    KnownValue* next;
  };

  void visit(Block& block) {
    block_ = &block;
    if (!enter_memory()) return;
    if (block.preds.size() == 1 && block.preds[0]->last()->op == Op::branch) {
      const Test test = block.preds[0]->last()->test();
      tests_.remember(block.preds[0]->succs[0] == &block ? test : test.negated(), block, nullptr);
    }
    bool ended = false;
    std::erase_if(block.nodes, [&](Node* node) {
      if (ended) return true;
      for (Node*& input : node->in) resolve(input);
      const bool is_gone = is_redundant(node);
      ended = has_trait(node->op, trait_ends_block);
      return is_gone;
    });
    memory_out_[block.id] = memory_;
  }

  // Returns false for a block that the walk has cut off.
  bool enter_memory() {
    std::optional<KnownMemory> merged;
    for (const Block* pred : block_->preds) {
      const std::optional<KnownMemory>& arriving = memory_out_[pred->id];
      if (merged && arriving)
        merged->keep_shared_with(*arriving);
      else if (arriving)
        merged = arriving;
    }
    // Where a cycle has two entries, a block may be reached only from later ones.
    if (block_ == graph_.entry() || (graph_.irreducible && (!merged || block_->preds.size() > 1))) merged.emplace();
    if (!merged) return false;
    memory_ = std::move(*merged);
    if (block_->is_loop_header()) memory_.forget(effects_[block_->loop->index]);
    return true;
  }

  bool is_redundant(Node* node) {
    if (node->clobbers_memory()) {
      memory_.forget_all();
    } else if (node->op == Op::guard || node->op == Op::known || node->op == Op::branch) {
      visit_test(*node);
    } else if (node->op == Op::store) {
      return memory_.store(*node);
    } else if (node->op == Op::load && !node->is_load_of(Alias::immutable)) {
      visit_load(*node);
    } else if (has_trait(node->op, trait_pure) || node->op == Op::load || node->op == Op::store_check) {
      visit_computation(*node);
    }
    return node->replacement != nullptr;
  }

  void visit_test(Node& node) {
    Test test = node.test();
    const auto outcome = tests_.decide(test, *block_);
    // An index and a length go into the message as they are.
    if (!node.is_range_check()) node.set_test(test);
    if (!outcome) {
      if (node.op != Op::branch) tests_.remember(test, *block_, &node);
      if (node.op == Op::guard) settle_selects(node);
    } else if (node.op == Op::branch) {
      graph_.keep_only_successor(block_, outcome->holds ? 0 : 1);
      changed_flow_ = true;
    } else if (outcome->holds) {
      node.replacement = proof_of(outcome->because);
    } else if (node.op == Op::guard) {
      graph_.end_at(&node);
      changed_flow_ = true;
    }
  }

  // Where a guard fails, a select on its test has one outcome, and need not be computed for the frame state.
  void settle_selects(Node& guard) {
    const auto may_be_select = [](Node* value) {
      return resolve(value)->op == Op::select || value->op == Op::virtual_object;
    };
    if (!states_.has_any(guard.site->state, may_be_select)) return;
    const Test test = guard.test();
    guard.site->state = changed(graph_, guard.site->state, [&](Node* value) {
      const Node* select = resolve(value);
      if (select->op != Op::select || select->in[0] != test.a || select->in[1] != test.b) return value;
      const Cond cond = select->as<Cond>();
      return cond == test.cond ? select->in[3] : cond == test.cond.negated() ? select->in[2] : value;
    });
  }

  // What waited for a test that is gone waits for the one that settled it.
  Node* proof_of(KnownTests::Entry* entry) {
    if (entry == nullptr || !graph_.has_proofs) return graph_.evident();
    if (entry->proof == nullptr) {
      entry->proof = new_proofs_.emplace_back(graph_.new_test(Op::known, Type::proof, entry->test));
      entry->proof->block = entry->from;
    }
    return entry->proof;
  }

  void visit_load(Node& load) {
    if (Node* unboxed = simplify(graph_, &load); unboxed != &load) return void(load.replacement = unboxed);
    Node* value = load.is_load_of(Alias::fresh) ? nullptr : memory_.load(load);
    if (value == nullptr) return;
    if (!graph_.has_proofs || !load.is_load_of(element_alias(Width::ref))) return void(load.replacement = value);
    // An element's class follows from its array's, which this load may know more about than the earlier one did.
    load.op = Op::checked;
    load.detail = {};
    load.in[1] = std::exchange(load.in[0], value);
    visit_computation(load);
  }

  void visit_computation(Node& node) {
    Node* simpler = simplify(graph_, &node);
    if (simpler == &node) simpler = find_or_add(node);
    if (simpler != &node) node.replacement = simpler;
  }

  Node* find_or_add(Node& node) {
    if (has_trait(node.op, trait_commutative) && !node.in[1]->is_constant() && node.in[0]->id > node.in[1]->id &&
        !is_float(node.type))
      std::swap(node.in[0], node.in[1]);
    auto hash = static_cast<size_t>(node.op);
    for (const Node* input : node.in) hash = hash * 31 + identity_of(node, input)->id;
    KnownValue*& bucket = values_[hash & (values_.size() - 1)];
    for (const KnownValue* known = bucket; known != nullptr; known = known->next)
      if (is_same_value(*known->node, node) && known->node->block->dominates(*block_)) return known->node;
    bucket = graph_.make<KnownValue>(&node, bucket);
    return &node;
  }

  Graph& graph_;
  std::vector<MemoryEffects> effects_;
  std::vector<std::optional<KnownMemory>> memory_out_;  // of the blocks that have been reached
  KnownMemory memory_;
  List<KnownValue*> values_;
  KnownTests tests_;
  List<Node*> new_proofs_;
  const StateWalk states_;
  Block* block_ = nullptr;
  bool changed_flow_ = false;
};

}  // namespace

void number_values(Graph& graph) { ValueNumbering{graph}.run(); }

}  // namespace mda::jit::ir
