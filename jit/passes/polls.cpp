// Puts a poll on each way back to the start of a loop, so that a safepoint never waits long for compiled code.
#include <mda/jit/ir/counted_loop.h>
#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/passes/passes.h>

namespace mda::jit::ir {
namespace {

// In a longer body a poll costs nothing that could be measured.
constexpr double most_nodes_unpolled = 40;

constexpr int64_t most_trips_unpolled = 1 << 20;

// By small numbers, or by the array that it walks.
bool is_bounded(const Loop& loop, const CountedLoop& counted) {
  const auto first = range_of(counted.first), limit = range_of(counted.limit);
  if ((counted.step > 0 ? int64_t{limit.max} - first.min : int64_t{first.max} - limit.min) <= most_trips_unpolled)
    return true;
  for (const Block* block : loop.blocks)
    for (const Node* node : block->nodes)
      if (node->is_access() && node->address().size() == 2 && counted.follows(node->in.back())) return true;
  return false;
}

// An innermost loop that calls nothing.
bool ends_soon(Graph& graph, const Loop& loop) {
  const std::optional<CountedLoop> counted =
      graph.kind != CodeKind::first && loop.size == 1 ? as_counted(loop) : std::nullopt;
  if (!counted || !is_bounded(loop, *counted)) return false;
  double work = 0;
  for (const Block* block : loop.blocks)
    for (const Node* node : block->nodes) work += block->frequency * (node->op == Op::call ? most_nodes_unpolled : 1);
  Test safe = counted->cannot_wrap(graph);
  return work <= most_nodes_unpolled * loop.header->frequency && simplify(safe).value_or(false);
}

// For stack traces: that of the last instruction on the way.
Position position_in(const Graph& graph, const Block* block) {
  for (; block != graph.entry(); block = block->dominator)
    for (auto node = block->nodes.rbegin(); node != block->nodes.rend(); ++node)
      if ((*node)->at.scope != nullptr) return (*node)->at;
  return {graph.scopes.front(), 0};
}

}  // namespace

void add_polls(Graph& graph) {
  if (graph.loops.empty() && !graph.irreducible) return;
  for (const Block* start : graph.blocks) {
    if (start->preds.size() < 2 || (start->is_loop_header() && !graph.irreducible && ends_soon(graph, *start->loop)))
      continue;
    for (Block* block : start->preds) {
      if (block->order < start->order) continue;
      // A block that only jumps costs nothing while it stays empty.
      if (block->nodes.size() == 1 && block->preds.size() == 1 && block->preds[0] != start) block = block->preds[0];
      if (block->nodes.size() > 1 && block->nodes.end()[-2]->op == Op::poll) continue;
      GraphWriter out{graph, block, position_in(graph, block)};
      out.may_trap(out.append(Op::poll, Type::none), TrapKind::poll);
    }
  }
}

}  // namespace mda::jit::ir
