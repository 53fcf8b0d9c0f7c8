// The Parser's monitors and volatile fields. While one thread runs, optimized code needs neither locks nor fences, and
// checks at each that this is still so.
#include <mda/jit/frontend/intrinsic_tables.h>
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/threads/monitors.h>

namespace mda::jit::ir {
namespace {

constexpr double uncontended = 0.999;

// An object's word in the table of locks.
struct LockWord {
  LockWord(GraphWriter& writer, const ThreadState& state, Node* object_address) : out(writer), address(object_address) {
    Node* scattered = out.compute(Op::mul, address, out.long_constant(static_cast<int64_t>(LockWords::scatter)));
    Node* index = out.compute(Op::shr, scattered, out.int_constant(64 - LockWords::index_bits));
    place = out.compute(Op::add, out.compute(Op::shl, index, out.int_constant(3)), out.address(LockWords::table));
    owner = out.load_own(Width::i64, Alias::fresh, &state.lock_owner);
  }

  // What it holds while it is reserved for this thread, and while this thread alone has the monitor.
  Node* reserved() { return out.compute(Op::bit_or, owner, out.long_constant(LockWords::reserved)); }
  Node* mine() {
    return out.compute(Op::bit_or, out.compute(Op::shl, address, out.int_constant(LockWords::address_shift)), owner);
  }

  // Goes on where it held `expected`, and returns the other path.
  Path exchange(Node* expected, Node* value) {
    Node* found = out.append(Op::compare_exchange, Type::i64, {value, out.null(), place, expected},
                             Access{Alias::any, 0, Width::i64, 1});
    return out.split({{}, found, expected}, uncontended);
  }

  GraphWriter& out;
  Node *address, *place, *owner;
};

}  // namespace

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
  if (entered != nullptr) out_.store(width_of(entered->type), Alias::held_monitor, entered, top, 0);
  out_.store_own(Width::i64, Alias::monitor_top,
                 out_.compute(Op::add, top, out_.long_constant(entered != nullptr ? 8 : -8)), variable);
}

// First code is kept small, and one thread does not use the table.
bool Parser::locks_inline() const { return kind_ != CodeKind::first && build_.request.threads.is_parallel(); }

void Parser::lock(Node* object) {
  Join entered{graph_.arena};
  if (locks_inline()) {
    Node* address = out_.compute(Op::bit_cast, Type::i64, {object});
    LockWord word{out_, build_.request.threads.original_state, address};
    Node* seen = out_.load(Width::i64, Alias::fresh, word.place, 0);
    Join is_held{graph_.arena};
    go_on_if(out_, {{Relation::ne}, seen, word.reserved()}, 0.4, is_held);
    Node* mine = word.mine();
    go_on_if(out_, {{Relation::ne}, seen, mine}, 0.8, is_held);
    const Path contended = word.exchange(out_.long_constant(0), mine);
    move_monitor_top(address);
    out_.arrive(entered);
    out_.finish(is_held);
    move_monitor_top(out_.compute(Op::bit_or, address, out_.long_constant(LockWords::reentered)));
    out_.arrive(entered);
    out_.path = contended;
  }
  call(CallKind::native, reinterpret_cast<const void*>(&enter_monitor), Type::none, {&object, 1});
  if (entered.paths.empty()) return;
  out_.arrive(entered);
  out_.finish(entered);
  out_.fence(Fence::for_compiler);
}

void Parser::call_to_unlock() { call(CallKind::leaf, reinterpret_cast<const void*>(&exit_monitor), Type::none, {}); }

void Parser::unlock() {
  if (checks_for_one_thread()) return move_monitor_top(nullptr);
  if (!locks_inline()) return call_to_unlock();
  const ThreadState& state = build_.request.threads.original_state;
  out_.fence(Fence::for_compiler);
  Node* top = out_.load_own(Width::i64, Alias::monitor_top, &state.monitor_top);
  Node* slot = out_.load(Width::i64, Alias::fresh, top, size_t{0} - sizeof(uintptr_t));
  Node* flag = out_.compute(Op::bit_and, slot, out_.long_constant(LockWords::reentered));
  const Path stays_held = out_.split({{}, flag, out_.long_constant(0)}, 0.4);
  LockWord word{out_, state, slot};
  const Path contended = word.exchange(word.mine(), out_.long_constant(0));
  Join left{graph_.arena};
  out_.merge(std::array{out_.path, stays_held});
  move_monitor_top(nullptr);
  out_.arrive(left);
  out_.path = contended;
  call_to_unlock();
  out_.arrive(left);
  out_.finish(left);
}

void Parser::parse_monitor_enter(Node* object) {
  SkippedMonitor* skipped = try_to_skip_monitor(object, *this);
  if (skipped == nullptr) {
    note_real_monitor();
    checks_for_one_thread() ? move_monitor_top(object) : lock(object);
  }
  if (kind_ != CodeKind::first) held_ = graph_.make<HeldMonitor>(unchecked(object), held_, skipped);
}

void Parser::parse_monitor_exit() {
  if (held_ == nullptr || held_->skipped == nullptr) {
    note_real_monitor();
    unlock();
  }
  if (held_ != nullptr) held_ = held_->outer;
}

bool Parser::holds(const Node* object) const {
  for (const HeldMonitor* held = held_; held != nullptr; held = held->outer)
    if (held->object == object) return true;
  return own_monitor_ == object || (caller_ != nullptr && caller_->holds(object));
}

SkippedMonitor* Parser::try_to_skip_monitor(Node* object, const Parser& at) {
  if (kind_ == CodeKind::first || !out_.reachable()) return nullptr;
  const SkippedMonitor::Site site{&at.method_, at.bci_};
  if (std::ranges::count(build_.must_lock, site) != 0) return nullptr;
  const bool is_held = at.holds(unchecked(object));
  if (!is_held && unchecked(object)->op != Op::new_object) return nullptr;
  const Block* block = out_.path.block;
  return build_.skipped_monitors.emplace_back(
      graph_.make<SkippedMonitor>(site, object, is_held, block, block->nodes.size(), graph_.node_count()));
}

void Parser::need_monitors(const HeldMonitor* held) {
  for (; held != nullptr; held = held->outer)
    if (held->skipped != nullptr) held->skipped->is_needed = true;
}

void Parser::note_real_monitor() {
  for (Parser* parser = this; parser != nullptr; parser = parser->caller_) {
    if (parser->skipped_ != nullptr) parser->skipped_->is_needed = true;
    need_monitors(parser->held_);
  }
}

// No instruction enters a method's monitor, so a frame can be resumed only once that is done.
void Parser::enter_synchronized(Node* object) {
  constexpr double nearly_always = 0.9999;
  own_monitor_ = unchecked(object);
  if (caller_ != nullptr) skipped_ = try_to_skip_monitor(object, *caller_);
  scope_->skips_monitor = skipped_ != nullptr;
  if (skipped_ != nullptr) return;
  note_real_monitor();
  if (!assumes_one_thread()) return lock(object);
  const Path parallel = out_.split(has_one_thread(), nearly_always);
  const Path alone = std::exchange(out_.path, parallel);
  lock(object);
  probe(profile_->invocations());
  leave(TrapKind::deoptimize, Guess::one_thread);
  out_.path = alone;
  move_monitor_top(object);
}

}  // namespace mda::jit::ir
