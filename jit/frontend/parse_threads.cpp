// The Parser's monitors and volatile fields. While one thread runs, optimized code needs neither locks nor fences, and
// checks at each that this is still so.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/threads/monitors.h>

namespace mda::jit::ir {

bool Parser::assumes_one_thread() const { return !build_.request.threads.is_parallel() && allows(Guess::one_thread); }

Test Parser::has_one_thread() {
  return {{},
          out_.load(Width::i8, Alias::fresh, out_.address(&build_.request.threads.is_parallel()), 0),
          out_.int_constant(0)};
}

bool Parser::checks_for_one_thread() {
  if (!assumes_one_thread()) return false;
  guard(has_one_thread(), TrapKind::deoptimize, Guess::one_thread);
  return true;
}

// With one thread a monitor is never contended, so entering one only notes that it is held. Null means exit.
void Parser::move_monitor_top(Node* entered) {
  const void* variable = &build_.request.threads.original_state.monitor_top;
  Node* top = out_.load_own(Width::i64, Alias::monitor_top, variable);
  if (entered != nullptr) out_.store(Width::ref, Alias::held_monitor, entered, top, 0);
  out_.store_own(Width::i64, Alias::monitor_top,
                 out_.compute(Op::add, top, out_.long_constant(entered != nullptr ? 8 : -8)), variable);
}

void Parser::call_to_enter(Node* object) {
  call(CallKind::native, reinterpret_cast<const void*>(&enter_monitor), Type::none, {&object, 1});
}

void Parser::parse_monitor_enter(Node* object) {
  checks_for_one_thread() ? move_monitor_top(object) : call_to_enter(object);
}

void Parser::parse_monitor_exit() {
  if (checks_for_one_thread()) return move_monitor_top(nullptr);
  call(CallKind::leaf, reinterpret_cast<const void*>(&exit_monitor), Type::none, {});
}

// No instruction enters a method's monitor, so a frame can be resumed only once that is done.
void Parser::enter_synchronized(Node* object) {
  constexpr double nearly_always = 0.9999;
  if (!assumes_one_thread()) return call_to_enter(object);
  const Path parallel = out_.split(has_one_thread(), nearly_always);
  const Path alone = std::exchange(out_.path, parallel);
  call_to_enter(object);
  probe(profile_->invocations());
  leave(TrapKind::deoptimize, Guess::one_thread);
  out_.path = alone;
  move_monitor_top(object);
}

}  // namespace mda::jit::ir
