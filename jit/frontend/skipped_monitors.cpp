// Whether a new object stays unknown to other threads until its monitor is left.
#include <mda/jit/frontend/skipped_monitors.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

template <class Predicate>
bool has_node(const Graph& graph, const Predicate& holds) {
  return std::ranges::any_of(graph.blocks, [&](const Block* block) {
    return std::ranges::any_of(block->nodes, holds) || std::ranges::any_of(block->phis, holds);
  });
}

bool gives_away(const Graph& graph, const Node& node, const Node* object) {
  if ((node.op == Op::load && !node.clobbers_memory()) || node.op == Op::checked || node.op == Op::keep) return false;
  if (node.is_store_into_itself() && unchecked(node.in[0]) == object)
    return has_node(graph, [&](const Node* other) { return other->is_load_of(node.as<Access>().alias); });
  const auto passed_on = node.op == Op::store              ? node.in.first(1)
                         : has_trait(node.op, trait_tests) ? node.in.subspan(2)
                                                           : node.in;
  return std::ranges::any_of(passed_on, [&](const Node* input) { return unchecked(input) == object; });
}

// Walks back from the monitor to the allocation.
bool is_given_away_before(const Graph& graph, const SkippedMonitor& monitor) {
  const Node* object = unchecked(monitor.object);
  const auto gives = [&](const Node* node) { return gives_away(graph, *node, object); };
  std::vector<bool> seen(graph.block_count());
  std::vector<std::pair<const Block*, size_t>> work{{monitor.block, monitor.nodes_before}};
  while (!work.empty()) {
    const auto [block, count] = work.back();
    work.pop_back();
    if (std::ranges::any_of(std::span{block->nodes}.first(count), gives)) return true;
    if (block == object->block) continue;
    if (std::ranges::any_of(block->phis, gives)) return true;
    for (const Block* pred : block->preds) {
      if (!seen[pred->id]) work.emplace_back(pred, pred->nodes.size());
      seen[pred->id] = true;
    }
  }
  return false;
}

}  // namespace

bool SkippedMonitor::was_needless(const Graph& graph) const {
  if (is_needed || is_held) return !is_needed;
  const auto gives_within = [&](const Node* node) {
    return node->id >= first_id && node->id < end_id && gives_away(graph, *node, unchecked(object));
  };
  return !is_given_away_before(graph, *this) && !has_node(graph, gives_within);
}

}  // namespace mda::jit::ir
