// Block order, dominators (after Cooper, Harvey and Kennedy) and natural loops.
#include <mda/jit/ir/control_flow.h>

#include <algorithm>

namespace mda::jit::ir {
namespace {

constexpr uint32_t unreached = UINT32_MAX;
// A path taken less often than this, for each time its branch runs, is moved out of line.
constexpr double rare_path = 0.1;

void number_blocks(Graph& graph) {
  for (uint32_t i = 0; i < graph.blocks.size(); ++i) graph.blocks[i]->order = i;
}

// The successor visited last comes first in reverse postorder.
Block* successor_to_visit(const Block& block, size_t visit) {
  const size_t count = block.succs.size();
  const bool second_is_likelier = count == 2 && block.succs[1]->frequency >= block.succs[0]->frequency;
  return block.succs[second_is_likelier ? visit : count - 1 - visit];
}

void sort_in_reverse_postorder(Graph& graph) {
  for (Block* block : graph.blocks) block->order = unreached;
  List<Block*> postorder(graph.arena);
  postorder.reserve(graph.blocks.size());
  List<std::pair<Block*, size_t>> path(graph.arena);
  path.reserve(graph.blocks.size());
  path.emplace_back(graph.entry(), 0);
  graph.entry()->order = 0;
  while (!path.empty()) {
    auto& [block, visits] = path.back();
    if (visits == block->succs.size()) {
      postorder.push_back(block);
      path.pop_back();
    } else if (Block* next = successor_to_visit(*block, visits++); next->order == unreached) {
      next->order = 0;
      path.emplace_back(next, 0);
    }
  }
  for (Block* block : graph.blocks)
    if (block->order == unreached && block->succs.size() == 1 && block->succs[0]->order != unreached)
      graph.remove_edge(block, block->succs[0]);
  graph.blocks.assign(postorder.rbegin(), postorder.rend());
  number_blocks(graph);
}

Block* common_dominator(Block* a, Block* b) {
  while (a != b) {
    if (a->order > b->order)
      a = a->dominator;
    else
      b = b->dominator;
  }
  return a;
}

void find_dominators(Graph& graph) {
  for (Block* block : graph.blocks) block->dominator = nullptr;
  graph.entry()->dominator = graph.entry();
  // Without a cycle, one round settles all.
  for (bool changed = true, has_cycle = true; changed && has_cycle;) {
    changed = has_cycle = false;
    for (Block* block : std::span{graph.blocks}.subspan(1)) {
      Block* dominator = nullptr;
      for (Block* pred : block->preds) {
        has_cycle |= pred->order >= block->order;
        if (pred->dominator != nullptr) dominator = dominator == nullptr ? pred : common_dominator(dominator, pred);
      }
      changed |= std::exchange(block->dominator, dominator) != dominator;
    }
  }
  // Number the tree so that each subtree is an interval. `dominator_last` holds the subtree's size at first.
  for (Block* block : graph.blocks) block->dominator_last = 1;
  for (size_t i = graph.blocks.size() - 1; i > 0; --i)
    graph.blocks[i]->dominator->dominator_last += graph.blocks[i]->dominator_last;
  graph.entry()->dominator_first = graph.entry()->dominator_last = 0;
  for (Block* block : std::span{graph.blocks}.subspan(1)) {
    block->dominator_first = block->dominator->dominator_last + 1;
    block->dominator->dominator_last += block->dominator_last;
    block->dominator_last = block->dominator_first;
  }
  for (size_t i = graph.blocks.size() - 1; i > 0; --i) {
    uint32_t& last = graph.blocks[i]->dominator->dominator_last;
    last = std::max(last, graph.blocks[i]->dominator_last);
  }
}

// Walks back from the blocks that jump to the header; an inner loop, found earlier, is crossed in one step.
void collect_loop(Loop* loop, List<Block*>& work) {
  loop->header->loop = loop;
  while (!work.empty()) {
    Block* block = work.back();
    work.pop_back();
    if (block->loop == nullptr) {
      block->loop = loop;
    } else {
      Loop* outermost = block->loop;
      while (outermost->parent != nullptr) outermost = outermost->parent;
      if (outermost == loop) continue;
      outermost->parent = loop;
      block = outermost->header;
    }
    work.insert(work.end(), block->preds.begin(), block->preds.end());
  }
}

void number_loops(Graph& graph) {
  for (const Loop* loop : graph.loops)
    if (loop->parent != nullptr) loop->parent->size += loop->size;
  List<uint32_t> next_inside(graph.loops.size() + 1, graph.arena);  // the last is for the outermost loops
  for (size_t i = graph.loops.size(); i-- > 0;) {
    Loop& loop = *graph.loops[i];
    uint32_t& next = loop.parent != nullptr ? next_inside[loop.parent->index] : next_inside.back();
    loop.first = std::exchange(next, next + loop.size);
    next_inside[i] = loop.first + 1;
  }
}

void find_loops(Graph& graph) {
  graph.loops.clear();
  graph.irreducible = false;
  for (Block* block : graph.blocks) block->loop = nullptr;
  List<Block*> work(graph.arena);
  for (size_t i = graph.blocks.size(); i-- > 0;) {
    Block* header = graph.blocks[i];
    for (Block* pred : header->preds) {
      if (header->dominates(*pred))
        work.push_back(pred);
      else if (pred->order >= header->order)
        graph.irreducible = true;
    }
    if (work.empty()) continue;
    const auto index = static_cast<uint32_t>(graph.loops.size());
    graph.loops.push_back(graph.make<Loop>(header, nullptr, index, 0U, 1U, List<Block*>(graph.arena)));
    collect_loop(graph.loops.back(), work);
  }
  number_loops(graph);
  for (Block* block : graph.blocks)
    for (Loop* loop = block->loop; loop != nullptr; loop = loop->parent) loop->blocks.push_back(block);
}

bool is_rare_path(const Block& block) {
  if (block.preds.size() != 1 || block.preds[0]->succs.size() != 2) return false;
  const Block& branch = *block.preds[0];
  // Leaving a loop is rare for the loop, but not for the code around it.
  const Block* reference = &branch;
  for (const Loop* loop = branch.loop; loop != nullptr && !loop->contains(block); loop = loop->parent)
    reference = loop->header->dominator;
  return block.frequency < rare_path * reference->frequency;
}

}  // namespace

void analyze_control_flow(Graph& graph) {
  sort_in_reverse_postorder(graph);
  find_dominators(graph);
  find_loops(graph);
}

void order_blocks(Graph& graph) {
  if (graph.blocks.size() == 1) return;
  List<Block*> ordered(graph.arena);
  ordered.reserve(graph.blocks.size());
  struct Level {
    const Loop* loop;
    std::span<Block* const> rest;
  };
  List<Level> levels(1, Level{nullptr, graph.blocks}, graph.arena);
  while (!levels.empty()) {
    Level& level = levels.back();
    if (level.rest.empty()) {
      levels.pop_back();
      continue;
    }
    Block* block = level.rest.front();
    level.rest = level.rest.subspan(1);
    if (block->loop == level.loop)
      ordered.push_back(block);
    else if (block->is_loop_header() && block->loop->parent == level.loop)
      levels.push_back({block->loop, block->loop->blocks});
  }
  for (Block* block : std::span{ordered}.subspan(1)) {
    const auto in_line = [&](const Block* pred) { return pred->order < block->order && !pred->out_of_line; };
    block->out_of_line = is_rare_path(*block) || std::none_of(block->preds.begin(), block->preds.end(), in_line);
  }
  graph.blocks.clear();
  for (const bool out_of_line : {false, true})
    for (Block* block : ordered)
      if (block->out_of_line == out_of_line) graph.blocks.push_back(block);
  number_blocks(graph);
}

void merge_blocks(Graph& graph) {
  for (Block* block : graph.blocks) {
    while (block->succs.size() == 1 && block->succs[0]->preds.size() == 1 && block->succs[0]->phis.empty()) {
      Block* next = block->succs[0];
      block->nodes.pop_back();
      for (Node* node : next->nodes) node->block = block;
      block->nodes.insert(block->nodes.end(), next->nodes.begin(), next->nodes.end());
      block->succs = next->succs;
      block->keys = next->keys;
      block->loop_entry = next->loop_entry;
      for (Block* succ : block->succs) succ->preds[succ->pred_index(next)] = block;
      next->succs.clear();
    }
  }
  analyze_control_flow(graph);
}

Block* preheader(const Loop& loop) {
  const auto& preds = loop.header->preds;
  const auto enters = [&](const Block* pred) { return !loop.header->dominates(*pred); };
  return std::count_if(preds.begin(), preds.end(), enters) == 1 ? loop.header->dominator : nullptr;
}

}  // namespace mda::jit::ir
