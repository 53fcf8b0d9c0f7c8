// Liveness by walking up from each use to the definition, which costs no more than its result is large.
#include <mda/jit/x64/liveness.h>

#include <algorithm>
#include <bit>

namespace mda::jit::x64 {
namespace {

constexpr double common_path = 0.3;
constexpr size_t usual_live_values = 8, usual_uses = 4;

}  // namespace

Liveness::Liveness(const ir::Graph& graph)
    : graph_(graph),
      values_(graph.node_count(), graph.arena),
      spans_(graph.blocks.size(), graph.arena),
      live_in_(graph.blocks.size(), graph.arena),
      loops_(graph.loops.size(), graph.arena) {
  number_positions();
  find_uses();
  measure_loops();
}

void Liveness::number_positions() {
  uint32_t position = 0;
  for (const Block* block : graph_.blocks) {
    spans_[block->order] = {position, position + static_cast<uint32_t>(block->nodes.size())};
    for (const Node* phi : block->phis) {
      values_[phi->id].defined = values_[phi->id].last_live = position;
      for (const Node* input : phi->in)
        if (const Node*& fed = values_[input->id].feeds; fed == nullptr || fed->block->frequency < block->frequency)
          fed = phi;
    }
    for (const Node* node : block->nodes) {
      values_[node->id].defined = values_[node->id].last_live = ++position;
      if (node->op != ir::Op::call) continue;
      ArgumentPlaces places;
      for (const Node* argument : node->in) {
        const Reg place = places.next(argument->type);
        if (Reg& wanted = values_[argument->id].wanted_in; wanted == no_reg) wanted = place;
      }
      outgoing_words_ = std::max(outgoing_words_, places.stack_words());
    }
    ++position;
  }
}

// Calls visit(value, block, position, is_input), by rising position.
template <class Visit>
void Liveness::for_each_use(Visit&& visit) const {
  for (const Block* block : graph_.blocks) {
    uint32_t position = of(*block).first;
    const auto use = [&](const Node* value, bool is_input) {
      if (!value->is_constant()) visit(value, block, position, is_input);
    };
    for (const Node* node : block->nodes) {
      ++position;
      for (const Node* input : node->in) use(input, true);
      ir::for_each_kept_value(*node, [&](const Node* value) { use(value, false); });
    }
    if (block->succs.size() != 1 || block->succs[0]->phis.empty()) continue;
    const size_t index = block->succs[0]->pred_index(block);
    for (const Node* phi : block->succs[0]->phis) use(phi->in[index], true);
  }
}

void Liveness::find_uses() {
  std::pmr::polymorphic_allocator<> arena{graph_.arena};
  List<const RemoteUse*> remote(values_.size(), graph_.arena);
  List<const Node*> crossing(graph_.arena);
  for_each_use([&](const Node* value, const Block* block, uint32_t position, bool is_input) {
    Value& facts = values_[value->id];
    ++facts.use_count;
    facts.last_live = std::max(facts.last_live, position);
    if (is_input) {
      // The array doubles whenever it is full.
      const size_t size = facts.uses.size();
      Use* uses = facts.uses.data();
      if (size == 0 || (size >= usual_uses && std::has_single_bit(size))) {
        uses = arena.allocate_object<Use>(std::max(usual_uses, 2 * size));
        std::copy(facts.uses.begin(), facts.uses.end(), uses);
      }
      uses[size] = {position, static_cast<float>(block->frequency)};
      facts.uses = {uses, size + 1};
    }
    const RemoteUse*& first = remote[value->id];
    if (value->block == block || (first != nullptr && first->block == block)) return;
    if (first == nullptr) crossing.push_back(value);
    first = arena.new_object<RemoteUse>(RemoteUse{block, first});
  });
  if (crossing.empty()) return;
  for (List<const Node*>& live : live_in_) live.reserve(usual_live_values);
  List<const Block*> work(graph_.arena);
  work.reserve(graph_.blocks.size());
  for (const Node* value : crossing) spread(value, remote[value->id], work);
}

void Liveness::spread(const Node* value, const RemoteUse* uses, List<const Block*>& work) {
  for (; uses != nullptr; uses = uses->next) work.push_back(uses->block);
  uint32_t& last_live = values_[value->id].last_live;
  while (!work.empty()) {
    const Block* block = work.back();
    work.pop_back();
    auto& live = live_in_[block->order];
    if (block == value->block || (!live.empty() && live.back() == value)) continue;
    live.push_back(value);
    for (const Block* pred : block->preds) {
      last_live = std::max(last_live, of(*pred).last);
      work.push_back(pred);
    }
  }
}

void Liveness::measure_loops() {
  if (loops_.empty()) return;
  List<const Block*> live_within(values_.size(), graph_.arena);
  for (const Block* block : graph_.blocks) {
    if (block->loop == nullptr) continue;
    uint32_t live[2] = {}, most[2] = {};
    const auto make_live = [&](const Node* value) {
      if (value->is_constant() || std::exchange(live_within[value->id], block) == block) return;
      const bool kind = ir::is_float(value->type);
      most[kind] = std::max(most[kind], ++live[kind]);
    };
    bool calls = false;
    for_each_live_out(*block, make_live);
    for (auto node = block->nodes.rbegin(); node != block->nodes.rend(); ++node) {
      if (live_within[(*node)->id] == block) --live[ir::is_float((*node)->type)];
      for (const Node* input : (*node)->in) make_live(input);
      ir::for_each_kept_value(**node, make_live);
      calls |= (*node)->op == ir::Op::call;
    }
    for (const ir::Loop* loop = block->loop; loop != nullptr; loop = loop->parent) {
      if (block->out_of_line != loop->header->out_of_line) continue;
      LoopFacts& facts = loops_[loop->index];
      facts.in_line = {std::min(facts.in_line.first, of(*block).first), of(*block).last};
      facts.calls |= calls && block->frequency >= common_path * loop->header->frequency;
      for (const int kind : {0, 1}) facts.pressure[kind] = std::max(facts.pressure[kind], most[kind]);
    }
  }
}

}  // namespace mda::jit::x64
