// Makes two loops of one that tests something which never changes within it, and tests that ahead of both. Value
// numbering then finds the test settled in each.
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/ir/counted_loop.h>
#include <mda/jit/ir/frame_states.h>
#include <mda/jit/ir/graph_writer.h>
#include <mda/jit/passes/passes.h>

#include <algorithm>
#include <unordered_map>

namespace mda::jit::ir {
namespace {

constexpr size_t longest_unswitched_body = 200;
constexpr double fewest_unswitched_trips = 8, usual_share = 0.3;

// Null unless the loop is short, busy and has one way out, which `exit` then names.
Block* invariant_branch(const Loop& loop, Block*& exit) {
  const Block* before = preheader(loop);
  if (loop.size != 1 || before == nullptr || loop.header->frequency < fewest_unswitched_trips * before->frequency)
    return nullptr;
  Block* found = nullptr;
  size_t size = 0;
  for (Block* block : loop.blocks) {
    const bool is_usual = block->frequency >= usual_share * loop.header->frequency;
    const auto calls = [](const Node* node) { return node->traps_for(TrapKind::call); };
    if ((size += block->nodes.size()) > longest_unswitched_body ||
        (is_usual && std::ranges::any_of(block->nodes, calls)))
      return nullptr;
    bool leaves = false;
    for (Block* succ : block->succs)
      if (!loop.contains(*succ) && (leaves = true, std::exchange(exit, succ) != nullptr)) return nullptr;
    const Node& last = *block->last();
    if (found == nullptr && is_usual && !leaves && last.op == Op::branch && !is_float(last.in[0]->type) &&
        is_invariant(last.in[0], loop) && is_invariant(last.in[1], loop))
      found = block;
  }
  return exit != nullptr ? found : nullptr;
}

class Unswitcher {
 public:
  Unswitcher(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop) {}

  bool run(Block& fork, Block& exit) {
    // No phi can stand for a proof.
    bool needs_proof = false;
    change_outside([&](Node* value) {
      needs_proof |= !is_invariant(value, loop_) && (value->type == Type::proof || value->op == Op::checked);
      return value;
    });
    if (needs_proof) return false;
    Block* before = preheader(loop_);
    copy_blocks();
    join_exits(exit);
    split_entry(*before, fork);
    return true;
  }

 private:
  template <class Change>
  void change_values(Node& node, const Change& change) {
    for (Node*& input : node.in) input = change(input);
    if (node.site != nullptr) node.site->state = changed(graph_, node.site->state, change);
  }

  template <class Change>
  void change_outside(const Change& change) {
    for (Block* block : graph_.blocks) {
      if (loop_.contains(*block)) continue;
      for (const List<Node*>* nodes : {&block->phis, &block->nodes})
        for (Node* node : *nodes) change_values(*node, change);
      block->loop_entry = changed(graph_, block->loop_entry, change);
    }
  }

  template <class T>
  static T* twin(const std::unordered_map<const T*, T*>& twins, T* original) {
    const auto found = twins.find(original);
    return found != twins.end() ? found->second : original;
  }

  void copy_blocks() {
    for (const Block* block : loop_.blocks) {
      Block* copy = blocks_[block] = graph_.new_block(block->frequency);
      copy->keys = block->keys;
      for (const auto list : {&Block::phis, &Block::nodes}) {
        for (const Node* node : block->*list) {
          Node* own = nodes_[node] = (copy->*list).emplace_back(graph_.copy_with_site(*node));
          own->block = copy;
        }
      }
    }
    for (const Block* block : loop_.blocks) {
      Block* copy = blocks_[block];
      for (const auto edges : {&Block::preds, &Block::succs})
        for (Block* other : block->*edges) (copy->*edges).push_back(twin(blocks_, other));
      for (const List<Node*>* nodes : {&copy->phis, &copy->nodes})
        for (Node* node : *nodes) change_values(*node, [&](Node* value) { return twin(nodes_, value); });
    }
  }

  void join_exits(Block& exit) {
    Block* last = exit.preds[0];
    exit.preds.clear();
    for (Block* from : {last, blocks_[last]}) {
      Block* edge = *std::ranges::find(from->succs, &exit) = graph_.new_block(exit.frequency / 2);
      edge->preds.push_back(from);
      graph_.end_with_jump(edge, &exit);
    }
    std::unordered_map<const Node*, Node*> merged;
    std::vector<Node*> wanted;
    change_outside([&](Node* value) {
      if (!is_invariant(value, loop_) && merged.emplace(value, nullptr).second) wanted.push_back(value);
      return value;
    });
    // Their inputs come last, or they would be renamed too.
    for (const Node* value : wanted) {
      Node* phi = merged[value] = graph_.new_phi(&exit, value->type, {});
      std::tie(phi->non_null, phi->exact) = std::pair{value->non_null, value->exact};
    }
    change_outside([&](Node* value) { return twin(merged, value); });
    for (Node* value : wanted)
      for (Node* input : {value, nodes_[value]}) graph_.add_phi_input(merged[value], input);
  }

  void split_entry(Block& before, const Block& fork) {
    const size_t entry = loop_.header->pred_index(&before);
    before.nodes.pop_back();
    before.succs.clear();
    Node* branch = graph_.copy(*fork.last());
    graph_.append(&before, branch);
    for (const size_t side : {size_t{0}, size_t{1}}) {
      const Block& taken = *fork.succs[side];
      const double share = taken.frequency / (fork.succs[0]->frequency + fork.succs[1]->frequency);
      Block* header = side == 0 ? loop_.header : blocks_[loop_.header];
      Block* front = before.succs.emplace_back(graph_.new_block(before.frequency * share));
      front->preds.push_back(&before);
      front->loop_entry = before.loop_entry;
      graph_.end_with_jump(front, header);
      header->preds[entry] = header->preds.back();
      header->preds.pop_back();
      for (Block* block : loop_.blocks)
        if (!fork.succs[0]->dominates(*block) && !fork.succs[1]->dominates(*block))
          (side == 0 ? block : blocks_[block])->frequency *= share;
    }
    before.loop_entry = nullptr;
  }

  Graph& graph_;
  const Loop& loop_;
  std::unordered_map<const Block*, Block*> blocks_;
  std::unordered_map<const Node*, Node*> nodes_;
};

}  // namespace

bool unswitch_loop(Graph& graph) {
  if (graph.irreducible) return false;
  std::vector<const Loop*> loops(graph.loops.begin(), graph.loops.end());
  std::ranges::stable_sort(loops, std::greater{}, [](const Loop* loop) { return loop->header->frequency; });
  for (const Loop* loop : loops) {
    Block* exit = nullptr;
    if (Block* fork = invariant_branch(*loop, exit); fork != nullptr && Unswitcher{graph, *loop}.run(*fork, *exit))
      return analyze_control_flow(graph), true;
  }
  return false;
}

}  // namespace mda::jit::ir
