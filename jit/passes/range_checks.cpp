// Replaces the range checks of a counted loop with tests of its first and last index, ahead of the loop.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/passes/hoisting.h>
#include <mda/jit/passes/passes.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

// Shorter loops do not repay the tests.
constexpr double fewest_iterations = 6;

// Of an array's index, or one that the program writes itself, as strings, lists and buffers do.
bool may_check_range(const Node& node) {
  return node.is_range_check() ||
         (node.op == Op::guard && node.traps_for(TrapKind::deoptimize) && node.in[0]->type == Type::i32);
}

class RangeTests {
 public:
  RangeTests(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : out_(graph, preheader(loop)), loop_(loop), counted_(counted) {}

  bool replace(const Node& check) {
    const Test test = is_invariant(check.in[0], loop_) ? check.test().swapped() : check.test();
    const Relation relation = test.cond.relation;
    if (relation < Relation::lt || relation > Relation::below) return false;
    const std::optional<LinearIndex> index = counted_.follows(test.a);
    // It must be invariants plus or minus the counter.
    if (!index || index->direction == 0 || !is_invariant(test.b, loop_)) return false;
    // In 64 bits nothing wraps. The tests pass for an empty loop too, if it starts within the bounds.
    Node* offset = out_.long_constant(0);
    for (const auto& [op, invariant] : index->terms) offset = out_.compute(op, offset, widen(invariant));
    const Op move = index->direction > 0 ? Op::add : Op::sub;
    Node* lowest = out_.compute(move, offset, widen(counted_.first));
    Node* highest = out_.compute(move, offset, last());
    if (counted_.step * index->direction < 0) std::swap(lowest, highest);
    if (relation == Relation::gt || relation == Relation::ge) {
      require({test.cond, lowest, widen(test.b)}, check);
      require({{Relation::le}, highest, out_.long_constant(INT32_MAX)}, check);
    } else {
      const bool is_unsigned = relation == Relation::below;
      require({{Relation::ge}, lowest, out_.long_constant(is_unsigned ? 0 : INT32_MIN)}, check);
      require({{is_unsigned ? Relation::lt : relation}, highest, widen(test.b)}, check);
    }
    require(counted_.cannot_wrap(out_.graph), check);
    return true;
  }

 private:
  Node* widen(Node* value) { return out_.convert(Type::i64, value); }

  // The counter in the last iteration, or one step short of its start if there is none.
  Node* last() {
    Node* farthest = out_.compute(Op::add, widen(counted_.limit), out_.long_constant(counted_.gap));
    if (std::abs(counted_.step) == 1) return farthest;
    Node* step = out_.long_constant(counted_.step);
    Node* span = out_.compute(Op::add, out_.compute(Op::sub, farthest, widen(counted_.first)), step);
    return out_.compute(Op::sub, farthest, out_.compute(Op::rem, span, out_.long_constant(std::abs(counted_.step))));
  }

  void require(Test test, const Node& check) {
    if (simplify(test).value_or(false)) return;
    place_ahead_of_loop(out_.graph, out_.graph.new_test(Op::guard, Type::proof, test), check, loop_);
  }

  GraphWriter out_;
  const Loop& loop_;
  const CountedLoop& counted_;
};

// Where a search has always ended early, a guard stands for the loop's test, and keeps its counter from wrapping too.
void find_guarded_counters(const Loop& loop) {
  for (const Node* node : loop.header->nodes) {
    Node* counter = node->op == Op::guard && node->as<Cond>().relation == Relation::lt ? node->in[0] : nullptr;
    if (counter == nullptr || counter->op != Op::phi || counter->block != loop.header || counter->type != Type::i32)
      continue;
    counter->as<Phi>().counts_up |= std::ranges::all_of(counter->in, [&](const Node* input) {
      return input->is_constant() ? input->bits() >= 0 : as_sum(input) == std::pair<const Node*, int64_t>{counter, 1};
    });
  }
}

}  // namespace

void hoist_range_checks(Graph& graph, const Speculation& speculation) {
  if (graph.irreducible) return;
  for (const Loop* loop : graph.loops) {
    const std::optional<CountedLoop> counted = as_counted(*loop);
    if (!counted) {
      find_guarded_counters(*loop);
      continue;
    }
    // for (i = 0; i < a.length; i++) needs no test at all.
    const bool covers_from_zero = counted->step == 1 && counted->gap == -1 && range_of(counted->first).min >= 0;
    if (covers_from_zero) counted->counter->as<Phi>().counts_up = true;
    // An index is in range because of the loop's own test, and of those ahead of it.
    Node* in_body = graph.new_node(Op::reached, Type::proof);
    in_body->block = counted->body;
    counted->body->nodes.insert(counted->body->nodes.begin(), in_body);
    RangeTests tests{graph, *loop, *counted};
    for (Block* block : loop->blocks) {
      if (!counted->body->dominates(*block)) continue;
      const bool repays = block->frequency >= fewest_iterations * preheader(*loop)->frequency;
      std::erase_if(block->nodes, [&](Node* node) {
        if (!may_check_range(*node)) return false;
        const bool is_covered = node->is_range_check() && covers_from_zero && node->in[0] == counted->counter &&
                                node->in[1] == counted->limit;
        if (is_covered || (repays && may_hoist(*node, *loop, speculation) && tests.replace(*node)))
          node->replacement = in_body;
        return node->replacement != nullptr;
      });
    }
  }
  apply_replacements(graph);
}

}  // namespace mda::jit::ir
