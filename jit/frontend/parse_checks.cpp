// The Parser's frame states, guards and probes. An instruction's guards come before its probes, since a failed guard
// has first-compiled code run, and count, the instruction again.
#include <mda/jit/frontend/parser.h>

#include <bit>

namespace mda::jit::ir {

FrameState* Parser::capture(uint32_t bci, BytecodeMap::Locals locals, uint32_t depth) {
  size_t most = depth;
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

Node* Parser::may_throw(Node* node, TrapKind trap) {
  node->trap = trap;
  node->state = trap == TrapKind::deoptimize ? resume_state() : throw_state();
  return node;
}

Node* Parser::guard(Test test, TrapKind trap, Guess guess, Node* operand) {
  // The index and length go into the message as they are.
  Test plainest = test;
  const std::optional<bool> outcome = simplify(plainest);
  if (outcome.value_or(false)) return nullptr;
  if (guess != Guess::in_bounds) {
    if (outcome) return leave(trap, guess, operand), nullptr;
    test = plainest;
  }
  Node* node = operand != nullptr ? out_.make(Op::guard, Type::none, {test.a, test.b, operand})
                                  : out_.make(Op::guard, Type::none, {test.a, test.b});
  node->cond = test.cond;
  node->guess = guess;
  return out_.append(may_throw(node, trap));
}

// Level 4 guesses that an instruction will not throw, which lets it learn of the sites where one does.
void Parser::check(Test test, TrapKind trap, Guess guess) {
  const bool guesses = allows(guess);
  Node* node = guard(test, guesses && tier_ == CodeKind::optimized ? TrapKind::deoptimize : trap, guess);
  if (node != nullptr) node->has_failed = !guesses && tier_ != CodeKind::first;
}

void Parser::leave(TrapKind trap, Guess guess, Node* operand) {
  Node* node = operand != nullptr ? out_.make(Op::exit, Type::none, {operand}) : out_.make(Op::exit, Type::none);
  node->guess = guess;
  out_.end(may_throw(node, trap));
}

void Parser::check_null(Node* object) {
  if (out_.is_non_null(object)) return;
  check({{Relation::ne}, object, out_.null()}, TrapKind::null_pointer, Guess::never_null);
  out_.learn(object);
}

void Parser::probe(uint64_t* counter, int8_t step) {
  if (!counts()) return;
  Node* node = out_.append(out_.make(Op::probe, Type::none));
  node->imm = reinterpret_cast<intptr_t>(counter);
  node->step = step;
}

Node* Parser::count_event(uint64_t* counter, TrapKind notification, uint32_t period) {
  if (tier_ != CodeKind::first || period == 0) return probe(counter), nullptr;
  Node* node = out_.append(out_.make(Op::notify, Type::none, {out_.int_constant(period - 1)}));
  node->imm = reinterpret_cast<intptr_t>(counter);
  node->trap = notification;
  return node;
}

void Parser::add_stress_guard() {
  constexpr uint32_t one_in = 7;
  if (tier_ == CodeKind::first || (bci_ + graph_.node_count()) % one_in != 0) return;
  Node* countdown = out_.address(build_.request.stress_countdown);
  const auto alias = static_cast<Alias>(countdown->imm);
  Node* left = out_.compute(Op::add, out_.load(Width::i32, alias, countdown, 0), out_.int_constant(-1));
  out_.store(Width::i32, alias, left, countdown, 0);
  guard({{Relation::gt}, left, out_.int_constant(0)}, TrapKind::deoptimize, Guess::stress);
}

}  // namespace mda::jit::ir
