// Moves computations, loads and guards that are the same on every iteration to the front of their loop. The tests that
// make a load safe are among its inputs, so it moves only after they have.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/passes/hoisting.h>
#include <mda/jit/passes/memory_effects.h>
#include <mda/jit/passes/passes.h>
#include <mda/jit/runtime/objects/invariant.h>

namespace mda::jit::ir {
namespace {

// A guard on a side path is often protected by the branch that leads there, and would fail ahead of the loop.
constexpr double main_path_share = 0.1;

Guess hoisted_guess(const Node& guard) {
  if (guard.site->is_hoisted() || guard.site->guess == Guess::class_on_path) return guard.site->guess;
  // Its site has most likely failed a hoisted test for one class already.
  if (guard.site->guess == Guess::two_classes) return Guess::hoisted_second_class;
  return guard.is_range_check()                   ? Guess::hoisted_range_check
         : guard.site->guess == Guess::never_null ? Guess::hoisted_null_check
                                                  : Guess::hoisted_guard;
}

// Such as the guard for the last class of several, which would fail whenever one of the others came.
bool follows_branch_on_its_value(const Node& guard, const Loop& loop) {
  for (const Block* block = guard.block; block != loop.header; block = block->dominator) {
    const Node& before = *block->dominator->last();
    if (block->preds.size() == 1 && before.op == Op::branch && before.in[0] == guard.in[0] &&
        is_invariant(before.in[1], loop))
      return true;
  }
  return false;
}

bool can_move(const Node& node, const Loop& loop, const MemoryEffects& effects, const Speculation& speculation) {
  if (!std::all_of(node.in.begin(), node.in.end(), [&](const Node* input) { return is_invariant(input, loop); }))
    return false;
  switch (node.op) {
    case Op::guard: return may_hoist(node, loop, speculation) && !follows_branch_on_its_value(node, loop);
    case Op::load: return !node.is_load_of(Alias::any) && !effects.may_change(node.as<Access>().alias);
    case Op::div:
    case Op::rem: return is_float(node.type) || (node.in[1]->is_constant() && !node.in[1]->is_constant(0));
    default: return has_trait(node.op, trait_pure);
  }
}

}  // namespace

bool may_hoist(const Node& guard, const Loop& loop, const Speculation& speculation) {
  const Position origin = guard.site->origin();
  const MethodProfile* profile = MethodProfile::of(*origin.scope->method);
  return profile != nullptr && !guard.site->has_failed && preheader(loop)->loop_entry != nullptr &&
         guard.block->frequency >= main_path_share * loop.header->frequency &&
         speculation.allows(*profile, origin.bci, hoisted_guess(guard));
}

void place_ahead_of_loop(Graph& graph, Node* guard, const Node& original, const Loop& loop) {
  Block* front = preheader(loop);
  guard->site = graph.make<TrapSite>(TrapSite{.kind = TrapKind::deoptimize,
                                              .at = front->loop_entry->at,
                                              .state = front->loop_entry,
                                              .guess = hoisted_guess(original),
                                              .hoisted_from = original.site->origin()});
  guard->in = guard->in.first(2);
  guard->at = guard->site->at;
  graph.append(front, guard);
}

void hoist_invariants(Graph& graph, const Speculation& speculation) {
  ensure(graph.has_proofs, "loads were hoisted without their proofs");
  if (graph.irreducible) return;
  const std::vector<MemoryEffects> effects = loop_effects(graph);
  for (const Loop* loop : graph.loops) {
    Block* front = preheader(*loop);
    if (front == nullptr) continue;
    for (Block* block : loop->blocks) {
      if (block->frequency < front->frequency) continue;
      std::erase_if(block->nodes, [&](Node* node) {
        if (!can_move(*node, *loop, effects[loop->index], speculation)) return false;
        if (node->op == Op::guard)
          place_ahead_of_loop(graph, node, *node, *loop);
        else
          graph.append(front, node);
        return true;
      });
    }
  }
}

}  // namespace mda::jit::ir
