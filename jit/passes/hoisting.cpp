// Moves computations, loads and guards that are the same on every iteration to the front of their loop.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/passes/hoisting.h>
#include <mda/jit/passes/memory_effects.h>
#include <mda/jit/passes/passes.h>
#include <mda/jit/ir/simplify.h>

namespace mda::jit::ir {
namespace {

// A guard on a side path is often protected by the branch that leads there, and would fail ahead of the loop.
constexpr double main_path_share = 0.1;

Guess hoisted_guess(const Node& guard) {
  if (guard.origin.scope != nullptr) return guard.guess;
  return guard.is_range_check()             ? Guess::hoisted_range_check
         : guard.guess == Guess::never_null ? Guess::hoisted_null_check
                                            : Guess::hoisted_guard;
}

Position origin_of(const Node& guard) { return guard.origin.scope != nullptr ? guard.origin : guard.at; }

// A load is safe only behind the tests of its base and index. The IR does not tie it to them; instead, each invariant
// test that stays in the loop pins the values that it is about, and loads through those stay as well.
class Hoister {
 public:
  Hoister(Graph& graph, const Speculation& speculation)
      : graph_(graph), speculation_(speculation), effects_(loop_effects(graph)), pinned_in_(graph.node_count()) {}

  void hoist_from(const Loop& loop) {
    loop_ = &loop;
    Block* front = preheader(loop);
    if (front == nullptr) return;
    for (Block* block : loop.blocks) {
      std::erase_if(block->nodes, [&](Node* node) {
        if (!std::all_of(node->in.begin(), node->in.end(),
                         [&](const Node* input) { return is_invariant(input, loop); }))
          return false;
        if (block->frequency < front->frequency || !can_move(*node)) return pin_subjects(*node), false;
        if (node->op == Op::guard)
          place_ahead_of_loop(graph_, node, *node, loop);
        else
          graph_.append(front, node);
        return true;
      });
    }
  }

 private:
  bool is_pinned(const Node* value) const { return pinned_in_[value->id] == loop_; }

  bool can_move(const Node& node) const {
    switch (node.op) {
      case Op::guard: return may_hoist(node, *loop_, speculation_);
      case Op::load:
        return node.alias != any_alias && !effects_[loop_->index].may_change(node.alias) &&
               std::none_of(node.in.begin(), node.in.end(), [&](const Node* input) { return is_pinned(input); });
      case Op::div:
      case Op::rem: return is_float(node.type) || (node.in[1]->is_constant() && node.in[1]->imm != 0);
      default: return has_trait(node.op, trait_pure);
    }
  }

  void pin_subjects(const Node& node) {
    if (node.op == Op::guard || node.op == Op::branch || node.op == Op::select || node.op == Op::type_answer ||
        (node.op == Op::load && node.alias == immutable_alias))
      for (const Node* input : node.in) pin(input, node.is_range_check() || node.guess == Guess::hoisted_range_check);
  }

  // A test of an object's class or length is a test of the object.
  void pin(const Node* value, bool even_constants) {
    if (value->is_constant() && value->type != Type::ref && !even_constants) return;
    pinned_in_[value->id] = loop_;
    if (value->op == Op::type_answer || value->op == Op::select ||
        (value->op == Op::load && value->alias == immutable_alias))
      pin(value->in[0], false);
  }

  Graph& graph_;
  const Speculation& speculation_;
  std::vector<MemoryEffects> effects_;
  std::vector<const Loop*> pinned_in_;
  const Loop* loop_ = nullptr;
};

}  // namespace

bool may_hoist(const Node& guard, const Loop& loop, const Speculation& speculation) {
  const Position origin = origin_of(guard);
  const MethodProfile* profile = MethodProfile::of(*origin.scope->method);
  return profile != nullptr && !guard.has_failed && preheader(loop)->loop_entry != nullptr &&
         guard.block->frequency >= main_path_share * loop.header->frequency &&
         speculation.allows(*profile, origin.bci, hoisted_guess(guard));
}

void place_ahead_of_loop(Graph& graph, Node* guard, const Node& original, const Loop& loop) {
  Block* front = preheader(loop);
  guard->guess = hoisted_guess(original);
  guard->origin = origin_of(original);
  guard->trap = TrapKind::deoptimize;
  guard->in = guard->in.first(2);
  guard->state = front->loop_entry;
  guard->at = guard->state->at;
  graph.append(front, guard);
}

void hoist_invariants(Graph& graph, const Speculation& speculation) {
  if (graph.irreducible) return;
  Hoister hoister{graph, speculation};
  for (const Loop* loop : graph.loops) hoister.hoist_from(*loop);
}

}  // namespace mda::jit::ir
