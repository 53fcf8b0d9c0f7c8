// The Parser's frame states, guards and probes. An instruction's guards come before its probes, since a failed guard
// has first-compiled code run, and count, the instruction again.
#include <mda/jit/frontend/parser.h>

#include <bit>

namespace mda::jit::ir {

FrameState* Parser::capture(uint32_t bci, BytecodeMap::Locals locals, uint32_t depth) {
  size_t skipped_blocks = 0;
  for (const HeldMonitor* held = held_; held != nullptr; held = held->outer)
    skipped_blocks += held->skipped != nullptr ? 1 : 0;
  size_t most = depth + 1 + skipped_blocks;
  for (const uint64_t word : locals) most += static_cast<size_t>(std::popcount(word));
  const auto values = graph_.make_array<SlotValue>(most);
  size_t count = 0;
  const auto keep = [&](uint32_t slot) {
    if (slots_[slot] != nullptr) values[count++] = {slot, slots_[slot]};
  };
  for (uint32_t i = 0; i < locals.size(); ++i)
    for (uint64_t word = locals[i]; word != 0; word &= word - 1)
      keep(64 * i + static_cast<uint32_t>(std::countr_zero(word)));
  for (uint32_t i = 0; i < depth; ++i) keep(max_locals_ + i);
  if (skipped_ != nullptr) values[count++] = {SlotValue::of_skipped_monitor, skipped_->object};
  size_t place = count += skipped_blocks;  // the outermost comes first
  for (const HeldMonitor* held = held_; held != nullptr; held = held->outer)
    if (held->skipped != nullptr) values[--place] = {SlotValue::of_skipped_monitor, held->skipped->object};
  FrameState* outer = caller_ != nullptr ? caller_->call_state() : nullptr;
  return graph_.make<FrameState>(Position{scope_, bci}, depth, values.first(count), outer);
}

FrameState* Parser::resume_state() {
  if (resume_state_ == nullptr) resume_state_ = capture(bci_, map_->live(bci_), depth_at_bci_);
  return resume_state_;
}

FrameState* Parser::call_state() {
  if (call_state_ == nullptr) call_state_ = capture(bci_, map_->live(bci_), depth_);
  return call_state_;
}

// Frames inside the innermost one that has a handler are never resumed, and need no values.
FrameState* Parser::throw_state() {
  if (!map_ || !map_->has_handler(bci_)) return caller_ != nullptr ? caller_->throw_state() : nullptr;
  if (throw_state_ == nullptr) throw_state_ = capture(bci_, map_->live_in_handlers(bci_), 0);
  return throw_state_;
}

Node* Parser::may_throw(Node* node, TrapKind trap, Guess guess) {
  return out_.may_trap(node, trap, trap == TrapKind::deoptimize ? resume_state() : throw_state(), guess);
}

Node* Parser::guard(Test test, TrapKind trap, Guess guess, Node* operand) {
  Test plainest = test;
  const std::optional<bool> outcome = simplify(plainest);
  if (outcome.value_or(false) || !out_.reachable()) return nullptr;
  // An index and a length go into the message as they are.
  if (guess != Guess::in_bounds) test = plainest;
  Node* inputs[] = {test.a, test.b, operand};
  Node* node = graph_.new_node(Op::guard, graph_.guard_type(), {inputs, operand != nullptr ? 3U : 2U}, test.cond);
  out_.append(may_throw(node, trap, guess));
  if (!outcome) return node;
  graph_.end_at(node);
  out_.path = {};
  return nullptr;
}

// Level 4 guesses that an instruction will not throw, which lets it learn of the sites where one does.
Node* Parser::check(Test test, TrapKind trap, Guess guess) {
  if (Klass* thrown = class_caught_here(trap, guess)) return branch_or_throw(test, trap, *thrown, {test.a, test.b});
  const bool guesses = allows(guess);
  Node* node = guard(test, guesses && kind_ == CodeKind::optimized ? TrapKind::deoptimize : trap, guess);
  if (node != nullptr) node->site->has_failed = kind_ != CodeKind::first ? !guesses : has_thrown(guess);
  return node;
}

void Parser::leave(TrapKind trap, Guess guess, Node* operand) {
  out_.end(may_throw(graph_.new_node(Op::exit, Type::none, {&operand, operand != nullptr ? 1U : 0U}), trap, guess));
}

Node* Parser::check_null(Node* object) {
  if (unchecked(object)->non_null) return object;
  if (out_.is_non_null(object)) return out_.recall(object);
  return out_.learn(object, check({{Relation::ne}, object, out_.null()}, TrapKind::null_pointer, Guess::never_null));
}

void Parser::probe(uint64_t* counter, int8_t step) {
  if (counts()) out_.append(Op::probe, Type::none, {}, Probe{counter, Probe::Of::cell, step});
}

Node* Parser::count_event(uint64_t* counter, TrapKind notification, uint32_t period) {
  if (kind_ != CodeKind::first || period == 0) return probe(counter), nullptr;
  const bool comes_early = notification == TrapKind::notify_call && profile_->trained && profile_->trained->is_hot;
  return out_.may_trap(out_.append(Op::notify, Type::none, {}, Notification{counter, period, comes_early}),
                       notification);
}

void Parser::add_stress_guard() {
  constexpr uint32_t one_in = 7;
  if (kind_ == CodeKind::first || (bci_ + graph_.instruction_count()) % one_in != 0) return;
  const void* countdown = &build_.request.threads.original_state.stress_countdown;
  Node* left = out_.compute(Op::add, out_.load_own(Width::i32, alias_of(countdown), countdown), out_.int_constant(-1));
  out_.store_own(Width::i32, alias_of(countdown), left, countdown);
  guard({{Relation::gt}, left, out_.int_constant(0)}, TrapKind::deoptimize, Guess::stress);
}

}  // namespace mda::jit::ir
