// Register allocation within a block.
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/x64/register_allocator.h>

#include <algorithm>
#include <bit>
#include <cassert>

namespace mda::jit::x64 {
namespace {

Reg lowest(RegSet set) { return std::countr_zero(set); }

}  // namespace

RegisterAllocator::RegisterAllocator(const ir::Graph& graph, const Liveness& liveness, Assembler& assembler)
    : liveness_(liveness),
      a_(assembler),
      values_(graph.node_count(), graph.arena),
      entries_(graph.blocks.size(), graph.arena),
      planned_(graph.blocks.size(), false, graph.arena),
      moves_(graph.arena),
      references_(graph.arena),
      has_untyped_words_(graph.has_untyped_words),
      words_in_use_(graph.arena),
      frame_words_(liveness.outgoing_words()) {
  moves_.reserve(reg_count);
  references_.reserve(reg_count);
  words_in_use_.reserve(reg_count);
}

void RegisterAllocator::begin_block(const Block& block) {
  block_ = &block;
  position_ = liveness_.of(block).first;
  occupied_ = locked_ = 0;
  references_.clear();
  for (const Entry& entry : entries_[block.order]) {
    ValueState& value = state(entry.value);
    value.reg = no_reg;
    value.saved = entry.saved;
    value.last_use = position_;
    if (entry.saved && (value.saved_in == nullptr || !value.saved_in->dominates(block))) value.saved_in = &block;
    if (entry.reg != no_reg) assign(entry.value, entry.reg);
    if (may_be_reference(entry.value)) references_.push_back(entry.value);
  }
  uint32_t position = position_;
  const auto note_use = [&](const Node* value) { state(value).last_use = position; };
  for (const Node* node : block.nodes) {
    ++position;
    for (const Node* input : node->in) note_use(input);
    ir::for_each_kept_value(*node, note_use);
  }
  position = UINT32_MAX;
  liveness_.for_each_live_out(block, note_use);
  release_dead();
}

void RegisterAllocator::end_node() {
  locked_ = 0;
  release_dead();
}

void RegisterAllocator::assign(const Node* value, Reg reg) {
  assert((occupied_ & bit(reg)) == 0 && (allocatable(value->type) & bit(reg)) != 0);
  holders_[static_cast<size_t>(reg)] = value;
  occupied_ |= bit(reg);
  state(value).reg = reg;
}

void RegisterAllocator::release(Reg reg) {
  state(holders_[static_cast<size_t>(reg)]).reg = no_reg;
  occupied_ &= ~bit(reg);
}

void RegisterAllocator::release_dead() {
  for (RegSet set = occupied_; set != 0; set &= set - 1) {
    const Reg reg = lowest(set);
    if (!dies(holders_[static_cast<size_t>(reg)])) continue;
    release(reg);
    locked_ &= ~bit(reg);
  }
}

uint32_t RegisterAllocator::word_of(const Node* value) {
  uint32_t& word = state(value).word;
  if (word != no_word) return word;
  if (!words_in_use_.empty() && words_in_use_.front().first < position_) {
    word = words_in_use_.front().second;
    std::pop_heap(words_in_use_.begin(), words_in_use_.end(), std::greater{});
    words_in_use_.pop_back();
  } else {
    word = frame_words_++;
  }
  // A phi's word is also written at the end of each predecessor.
  uint32_t last = liveness_.of(value).last_live;
  if (value->op == ir::Op::phi)
    for (const Block* pred : value->block->preds) last = std::max(last, liveness_.of(*pred).last);
  words_in_use_.emplace_back(last, word);
  std::push_heap(words_in_use_.begin(), words_in_use_.end(), std::greater{});
  return word;
}

uint32_t RegisterAllocator::saved_word(const Node* value) const {
  ensure(state(value).saved && state(value).word != no_word, "a value is in neither a register nor the frame");
  return state(value).word;
}

void RegisterAllocator::save(const Node* value) {
  ValueState& known = state(value);
  if (std::exchange(known.saved, true)) return;
  known.saved_in = block_;
  a_.store_in_frame(word_of(value), known.reg);
}

Reg RegisterAllocator::hint(const Node* value) const {
  const Node* phi = liveness_.of(value).feeds;
  for (int depth = 0; phi != nullptr && depth < 4; ++depth, phi = liveness_.of(phi).feeds)
    if (state(phi).home != no_reg) return state(phi).home;
  return state(value).home != no_reg ? state(value).home : liveness_.of(value).wanted_in;
}

uint64_t RegisterAllocator::distance_to_use(const Node* value) const {
  constexpr uint64_t beyond_loop = uint64_t{1} << 24, never_used = uint64_t{1} << 32;
  const Liveness::Value& facts = liveness_.of(value);
  const auto from = [&](uint32_t position) {
    return std::partition_point(facts.uses.begin(), facts.uses.end(),
                                [&](const auto& use) { return use.position < position; });
  };
  const auto next = from(position_);
  const uint64_t ahead = next == facts.uses.end() ? never_used : next->position - position_;
  if (block_->loop == nullptr) return ahead;
  const auto [first, last] = liveness_.of(*block_->loop).in_line;
  if (position_ + ahead <= std::max(last, liveness_.of(*block_).last)) return ahead;
  const auto again = from(first);
  if (facts.defined < first && again != facts.uses.end() && again->position <= last)
    return (last > position_ ? last - position_ : 0) + (again->position - first);
  return beyond_loop + ahead;
}

Reg RegisterAllocator::take(ir::Type type, RegSet avoid, Reg hinted) {
  const RegSet candidates = allocatable(type) & ~avoid;
  if (const RegSet free = candidates & ~occupied_; free != 0) {
    if (hinted != no_reg && (free & bit(hinted)) != 0) return hinted;
    // Division and arguments want rdx, so it goes last.
    return lowest(free == bit(reg_rdx) ? free : free & ~bit(reg_rdx));
  }
  Reg victim = no_reg;
  uint64_t farthest = 0;
  for (RegSet set = candidates; set != 0; set &= set - 1) {
    const Node* value = holders_[static_cast<size_t>(lowest(set))];
    // A value that is in the frame already leaves for free.
    const uint64_t distance = (distance_to_use(value) + 1) * (state(value).saved ? 2 : 1);
    if (distance > farthest) std::tie(victim, farthest) = std::pair{lowest(set), distance};
  }
  ensure(victim != no_reg, "an instruction needs more registers than there are");
  save(holders_[static_cast<size_t>(victim)]);
  release(victim);
  return victim;
}

Reg RegisterAllocator::temporary(ir::Type type) {
  const Reg reg = take(type, locked_, no_reg);
  locked_ |= bit(reg);
  return reg;
}

Reg RegisterAllocator::use(const Node* value) {
  if (value->is_constant()) {
    const Reg reg = temporary(value->type);
    a_.load_constant(reg, value->type, value->bits());
    return reg;
  }
  if (state(value).reg == no_reg) {
    assign(value, take(value->type, locked_, hint(value)));
    a_.load_from_frame(state(value).reg, saved_word(value));
  }
  locked_ |= bit(state(value).reg);
  return state(value).reg;
}

Reg RegisterAllocator::use_or_frame(const Node* value) {
  constexpr uint64_t soon_distance = 16;
  if (state(value).reg != no_reg) return use(value);
  const bool is_free = (allocatable(value->type) & ~occupied_ & ~locked_) != 0;
  ++position_;
  const bool used_soon = distance_to_use(value) < soon_distance;
  --position_;
  return !dies(value) && used_soon && is_free ? use(value) : no_reg;
}

void RegisterAllocator::reserve(Reg reg) {
  locked_ |= bit(reg);
  if ((occupied_ & bit(reg)) == 0) return;
  const Node* value = holders_[static_cast<size_t>(reg)];
  const Reg other = take(value->type, locked_, hint(value));
  a_.move(other, reg);
  release(reg);
  assign(value, other);
}

Reg RegisterAllocator::define(const Node* value, Reg preferred, RegSet avoid) {
  release_dead();
  // Inputs that live on may be evicted only if the node is done with them, which it may not be.
  const RegSet taken = (locked_ & occupied_) | avoid;
  const RegSet free = allocatable(value->type) & ~occupied_ & ~taken;
  const auto is_free = [&](Reg reg) { return reg != no_reg && (free & bit(reg)) != 0; };
  const Reg hinted = hint(value);
  const Reg reg = take(value->type, taken, is_free(hinted) || !is_free(preferred) ? hinted : preferred);
  define_in(value, reg);
  return reg;
}

void RegisterAllocator::copy_to(Reg reg, const Node* value) {
  moves_.push_back(move_from(value, reg));
  emit_moves(a_, moves_);
}

void RegisterAllocator::define_in(const Node* value, Reg reg) {
  assign(value, reg);
  state(value).saved = false;
  if (may_be_reference(value)) references_.push_back(value);
}

void RegisterAllocator::define_in_frame(const Node* value) {
  word_of(value);
  state(value).saved = true;
  state(value).saved_in = block_;
  if (may_be_reference(value)) references_.push_back(value);
}

std::span<const Node* const> RegisterAllocator::live_references() {
  std::erase_if(references_, [&](const Node* value) { return dies(value); });
  return references_;
}

Location RegisterAllocator::locate(const Node* value) const {
  const ValueState& known = state(value);
  if (known.reg != no_reg) return {Location::In::reg, value->type, 0, static_cast<uint32_t>(known.reg)};
  return {Location::In::frame, value->type, 0, saved_word(value)};
}

Move RegisterAllocator::move_from(const Node* value, Place to) const {
  if (value->is_constant()) return {to, 0, value};
  return {to, state(value).reg != no_reg ? state(value).reg : in_frame(saved_word(value))};
}

void RegisterAllocator::prepare_call(const Node& call) {
  for (RegSet set = occupied_; set != 0; set &= set - 1)
    if (const Node* value = holders_[static_cast<size_t>(lowest(set))]; !dies(value)) save(value);
  ir::for_each_kept_value(call, [&](const Node* value) {
    if (!value->is_constant()) save(value);
  });
  ArgumentPlaces places;
  for (const Node* argument : call.in) {
    const Reg reg = places.next(argument->type);
    moves_.push_back(move_from(argument, reg != no_reg ? reg : in_frame(places.stack_words() - 1)));
  }
  emit_moves(a_, moves_);
  while (occupied_ != 0) release(lowest(occupied_));
}

}  // namespace mda::jit::x64
