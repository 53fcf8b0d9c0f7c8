// The Parser's throws. One that has happened before, and that this compilation catches, becomes a jump to its handler.
// Any other leaves the frame, and the VM finds the handler.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/linker.h>

namespace mda::jit::ir {
namespace {

// A profile says only that a check has failed.
constexpr double passing_share = 0.8;
// In Throwable.depth, this asks for no stack trace.
constexpr int64_t untraced_depth = -1;

constexpr std::string_view thrown_by(TrapKind trap) {
  switch (trap) {
    case TrapKind::null_pointer: return "java/lang/NullPointerException";
    case TrapKind::out_of_bounds: return "java/lang/ArrayIndexOutOfBoundsException";
    case TrapKind::divide_by_zero: return "java/lang/ArithmeticException";
    default: return "java/lang/ClassCastException";
  }
}

Object* make_failed_cast(Klass* actual, Klass* wanted) {
  const VmLock lock;
  try {
    return make_class_cast(*actual, *wanted);
  } catch (const JavaException& failure) {
    return failure.throwable;
  }
}

}  // namespace

// A handler that has run has been verified. One that lies within or ahead of its range could form a loop.
bool Parser::joins(const ExceptionHandler& entry) const {
  return kind_ != CodeKind::first && entry.handler >= entry.end && map_->return_points().empty() &&
         std::ranges::count(used_handlers_, entry.handler) != 0;
}

// The handlers to try in turn for an exception thrown here, up to the last that can be jumped to.
List<Parser::Catch> Parser::catches_of(Klass* exact) {
  List<Catch> found(graph_.arena);
  bool goes_on = kind_ != CodeKind::first;
  uint32_t monitors = 0;
  for (Parser* parser = this; goes_on && parser != nullptr; parser = parser->caller_) {
    for (size_t i = 0; goes_on && i < parser->method_.code.handler_count(); ++i) {
      const ExceptionHandler entry = parser->method_.code.handler(i);
      if (parser->bci_ < entry.start || parser->bci_ >= entry.end) continue;
      Klass* klass = entry.catch_type != 0 ? peek_class(parser->holder_, entry.catch_type) : nullptr;
      if (entry.catch_type != 0 && klass == nullptr) {
        goes_on = exact != nullptr;  // it may be loaded later, but is no superclass of one that is loaded now
      } else if (klass == nullptr || exact == nullptr || is_subtype(*exact, *klass)) {
        goes_on = klass != nullptr && exact == nullptr;
        found.push_back({parser, entry.handler, goes_on ? klass : nullptr, parser->joins(entry), monitors});
      }
    }
    monitors += parser->method_.is_synchronized() && parser->skipped_ == nullptr ? 1 : 0;
  }
  while (!found.empty() && !found.back().is_joined) found.pop_back();
  return found;
}

bool Parser::ignores_exception(uint32_t handler) {
  const Instruction& first = map_->at(handler);
  const LocalUse local = local_use(first);
  return first.opcode == Opcode::pop ||
         (local.writes && !local.reads && !BytecodeMap::contains(map_->live(first.next()), local.slot));
}

// The instruction in progress keeps its stack, for the paths on which it does not throw.
void Parser::go_to_handler(uint32_t handler, Node* exception) {
  const uint32_t depth = std::exchange(depth_, 1);
  Node* bottom = std::exchange(stack()[0], exception);
  go_to(handler);
  stack()[0] = bottom;
  depth_ = depth;
}

// Nothing may stop for the VM once a monitor has been left, or the VM would leave it again.
void Parser::jump_to(const Catch& caught, Node* exception) {
  for (uint32_t i = 0; i < caught.monitors; ++i) call_to_unlock();
  caught.parser->go_to_handler(caught.handler, exception);
}

void Parser::parse_throw(Node* exception) {
  for (const Catch& each : catches_of(out_.exact_class(exception))) {
    if (!out_.reachable()) return;
    const Path others =
        each.klass != nullptr ? out_.split(subtype_test(out_.class_of(exception), *each.klass), passing_share) : Path{};
    // The handler takes it for an instance of that class, so its loads must wait for the tests so far.
    if (each.is_joined)
      jump_to(each, out_.checked(out_.recall(exception), out_.reached()));
    else
      leave(TrapKind::throw_object, Guess::none, exception);
    out_.path = others;
  }
  leave(TrapKind::throw_object, Guess::none, exception);
}

bool Parser::has_thrown(Guess guess) const {
  return profile_ != nullptr && profile_->throws != 0 && profile_->has_failed(bci_, guess);
}

// What a failed check throws, if it has done so before and can jump to a handler. Otherwise null.
Klass* Parser::class_caught_here(TrapKind trap, Guess guess) {
  if (kind_ == CodeKind::first || !has_thrown(guess)) return nullptr;
  Klass* thrown = classes_.peek(thrown_by(trap));
  return thrown != nullptr && thrown->is_initialized() && !catches_of(thrown).empty() ? thrown : nullptr;
}

// Like guard(), it returns the proof that the test holds.
Node* Parser::branch_or_throw(Test test, TrapKind trap, Klass& thrown, std::initializer_list<Node*> operands) {
  const Path fails = out_.split(test, passing_share);
  const Path passes = std::exchange(out_.path, fails);
  if (out_.reachable()) {
    if (trap == TrapKind::class_cast) probe(profile_->cell(profile_->record(bci_), cell::count), -1);
    const Catch only = catches_of(&thrown).front();
    const SiteCounters& counters = build_.request.site_counters;
    if (counters.counts_allocations || counters.counts_classes || !only.parser->ignores_exception(only.handler)) {
      parse_throw(make_thrown(trap, {operands.begin(), operands.size()}));
    } else {
      if (counts()) count_construction(trap, thrown, only);
      jump_to(only, out_.null());
    }
  }
  out_.path = passes;
  return out_.known(test);
}

// Its class is left open, since a failure to make it is thrown in its place.
Node* Parser::make_thrown(TrapKind trap, std::span<Node* const> operands) {
  const auto make = [&](auto* function, std::span<Node* const> arguments) {
    return call(CallKind::native, reinterpret_cast<const void*>(function), Type::ref, arguments);
  };
  Node* exception = trap == TrapKind::null_pointer     ? make(&make_null_pointer, {})
                    : trap == TrapKind::divide_by_zero ? make(&make_division_by_zero, {})
                    : trap == TrapKind::out_of_bounds  ? make(&make_index_out_of_bounds, operands)
                                                       : make(&make_failed_cast, operands);
  exception->non_null = true;
  return exception;
}

// HotSpot's profile shows the constructors running, so they run, with neither a message nor a stack trace.
void Parser::count_construction(TrapKind trap, Klass& thrown, const Catch& caught) {
  const JavaField& depth = *classes_.peek("java/lang/Throwable")->declared_field("depth");
  const bool has_message = trap != TrapKind::null_pointer;
  Node* arguments[] = {allocate(Op::new_object, &thrown, {}), out_.null()};
  out_.store(Width::i32, alias_of(&depth), out_.int_constant(untraced_depth), arguments[0], depth.offset);
  JavaMethod& constructor = *thrown.declared_method("<init>", has_message ? "(Ljava/lang/String;)V" : "()V");
  const std::span<Node* const> passed{arguments, has_message ? 2U : 1U};
  // Inlined code is resumed beneath the handler, with no frame in between to leave a monitor.
  if (caught.monitors != 0) return void(call(CallKind::direct, &constructor, Type::none, passed));
  FrameState* const usual_state = std::exchange(call_state_, caught.parser->handler_state(caught.handler));
  const Node* const outer = std::exchange(build_.untraced, arguments[0]);
  call_exactly(constructor, passed);
  build_.untraced = outer;
  call_state_ = usual_state;
}

// At a handler that drops its exception.
FrameState* Parser::handler_state(uint32_t handler) {
  Node* bottom = std::exchange(stack()[0], out_.null());
  FrameState* state = capture(handler, map_->live(handler), 1);
  stack()[0] = bottom;
  return state;
}

Node* Parser::check_cast(Test test, Node* klass, Klass& wanted) {
  Klass* thrown = class_caught_here(TrapKind::class_cast, Guess::none);
  return thrown != nullptr ? branch_or_throw(test, TrapKind::class_cast, *thrown, {klass, out_.class_constant(wanted)})
                           : guard(test, TrapKind::class_cast, Guess::none, klass);
}

Node* Parser::enter_native(std::span<Node* const> arguments) {
  if (method_.name != "fillInStackTrace" || holder_.name != "java/lang/Throwable") return call_native(arguments);
  if (unchecked(arguments[0]) == build_.untraced) return arguments[0];
  const JavaField& field = *holder_.declared_field("depth");
  Node* depth = out_.load(Width::i32, alias_of(&field), out_.recall(arguments[0]), field.offset);
  Join join{graph_.arena};
  const Path traced = out_.split({{}, depth, out_.int_constant(untraced_depth)}, 0.5);
  out_.arrive(join, arguments[0]);
  out_.path = traced;
  out_.arrive(join, call_native(arguments));
  return out_.finish(join);
}

}  // namespace mda::jit::ir
