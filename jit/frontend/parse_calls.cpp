// The Parser's calls and inlining.
#include <mda/jit/frontend/intrinsics.h>
#include <mda/jit/frontend/parser.h>
#include <mda/jit/frontend/shortcuts.h>
#include <mda/jit/profiling/inline_cache.h>
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/linker.h>
#include <mda/profile/support/log.h>

namespace mda::jit::ir {
namespace {

// A site that runs less often than this, beside the root's hottest block, gets only small callees inlined.
constexpr double hot_share = 0.02;
constexpr double warm_share = 0.001;
constexpr uint32_t most_nodes = 6000;
// What the JDK marks for inlining, as it does all between a handle and its target, counts against no other limit.
constexpr uint32_t deepest_nesting = 80;

}  // namespace

std::span<Node*> Parser::pop_arguments(const Instruction& instruction, Type& result) {
  const Opcode opcode = instruction.opcode;
  const bool is_dynamic = opcode == Opcode::invokedynamic;
  if (is_dynamic != (holder_.pool().tag(instruction.u2()) == PoolTag::invoke_dynamic))
    reject("a call of the wrong kind of constant");
  const Signature signature{holder_.pool().call_descriptor(instruction.u2()),
                            !is_dynamic && opcode != Opcode::invokestatic};
  const auto arguments = graph_.make_array<Node*>(signature.arguments().size());
  for (size_t i = arguments.size(); i-- > 0;) arguments[i] = pop(type_of(signature.arguments()[i]));
  result = type_of(signature.result());
  return arguments;
}

void Parser::parse_invoke(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  Type type = Type::none;
  const auto arguments = pop_arguments(instruction, type);
  JavaMethod* callee = opcode == Opcode::invokedynamic
                           ? peek_call_site(method_, bci_)
                           : peek_method(holder_, instruction.u2(), static_cast<Invoke>(opcode));
  if (callee != nullptr && opcode == Opcode::invokestatic && !is_usable(*callee->holder)) callee = nullptr;
  if (callee == nullptr && leaves_unlinked()) return;
  if (opcode != Opcode::invokestatic && opcode != Opcode::invokedynamic) arguments[0] = check_null(arguments[0]);
  if (!out_.reachable()) return;

  Node* result = nullptr;
  if (callee != nullptr && callee->handle_call != HandleCall::none) {
    result = call_through_handle(*callee, arguments);
  } else if (callee != nullptr && (opcode == Opcode::invokespecial || callee->can_bind_statically())) {
    result = call_bound(*callee, arguments);
  } else if (callee == nullptr || kind_ == CodeKind::first) {
    result = call_through_cache(type, arguments);
  } else {
    result = call_virtually(*callee, type, arguments);
  }
  if (type != Type::none && out_.reachable()) push(result);
}

Node* Parser::call(CallKind kind, const void* target, Type result, std::span<Node* const> arguments) {
  Node* node = out_.append(graph_.new_node(Op::call, result, arguments, Call{kind, target}));
  if (kind < CallKind::leaf) may_throw(node, TrapKind::call);
  return result != Type::none ? node : nullptr;
}

Node* Parser::call_through_cache(Type result, std::span<Node* const> arguments) {
  auto* cache = graph_.data.make<InlineCache>();
  cache->entry = build_.request.cache_miss;
  count_classes(arguments);
  return call(CallKind::direct, cache, result, arguments);
}

// Nothing has been counted yet, so guards can stand for all that a shortcut leaves to its native.
Node* Parser::call_bound(JavaMethod& callee, std::span<Node* const> arguments) {
  bool is_counted = false;
  const auto count = [&] {
    if (std::exchange(is_counted, true)) return;
    probe(profile_->cell(profile_->record(bci_), cell::count));
    count_classes(arguments);
  };
  if (!mostly_takes_shortcut(build_.request, callee) || !allows(Guess::usual_case))
    return count(), call_exactly(callee, arguments);
  Node* result = call_with_shortcut(
      out_, build_.request, callee, arguments,
      {.allocate = [&](Op op, Klass* klass, auto inputs) { return count(), allocate(op, klass, inputs); },
       .is_subtype = std::bind_front(&Parser::is_subtype_of, this),
       .guard = [&](Test test) { return guard(test, TrapKind::deoptimize, Guess::usual_case); }});
  return count(), result;
}

Node* Parser::call_exactly(JavaMethod& callee, std::span<Node* const> arguments) {
  if (Node* answer = answer_reflection(callee, arguments)) return answer;
  if (Node* result = nullptr; expand_intrinsic(out_, callee, arguments, result)) return result;
  const Type type = type_of(kind_of(result_type(callee.descriptor)));
  if (callee.native != nullptr && callee.leaf) return call(CallKind::leaf, callee.native, type, arguments);
  if (kind_ == CodeKind::first || !decide_inlining(callee)) return call(CallKind::direct, &callee, type, arguments);
  const auto inline_callee = [&] {
    Node* result = Parser{build_, callee, this}.parse_inlined(arguments);
    out_.at = {scope_, bci_};
    return result;
  };
  if (callee.native == nullptr) return note_boxing(callee, arguments, inline_callee());
  return call_with_shortcut(out_, build_.request, callee, arguments,
                            {.allocate = std::bind_front(&Parser::allocate, this),
                             .is_subtype = std::bind_front(&Parser::is_subtype_of, this),
                             .call = inline_callee});
}

// A box comes from a cache or is new, and only this tells that both hold the same.
Node* Parser::note_boxing(const JavaMethod& callee, std::span<Node* const> arguments, Node* result) {
  if (callee.name != "valueOf" || arguments.size() != 1 || !callee.is_static() || !out_.reachable()) return result;
  const ValueKind kind = callee.signature().arguments()[0];
  if (kind == ValueKind::reference || kind == ValueKind::boolean || callee.holder->name != info(kind).box)
    return result;
  Node* box = out_.append(Op::boxed, Type::ref, {unchecked(result), narrow_to(kind, arguments[0])});
  box->exact = callee.holder;
  box->non_null = true;
  return box;
}

Node* Parser::call_virtually(JavaMethod& resolved, Type result, std::span<Node*> arguments) {
  Speculation::Classes classes = speculation_.classes(*profile_, speculation_.types_at(*profile_, bci_));
  const bool sole_target = is_sole_target(resolved);
  // The class hierarchy alone settles the target, but a sure class also settles the calls inside the callee.
  if (sole_target && (classes.tested != 1 || classes.on_miss == Guess::none)) classes = {};
  if (classes.may_sample() && out_.exact_class(arguments[0]) == nullptr && share_of_peak() >= warm_share)
    classes = classes_on_path(resolved, arguments[0], classes);
  return dispatch_on_class(arguments[0], classes, [&](Node* receiver, Klass* klass) {
    arguments[0] = receiver;
    JavaMethod* callee = klass != nullptr ? try_select(*klass, resolved) : nullptr;
    if (callee == nullptr && sole_target) {
      guard_sole_target(resolved);
      callee = &resolved;
    }
    count_classes(arguments);
    return callee != nullptr ? call_exactly(*callee, arguments) : dispatch(resolved, result, arguments);
  });
}

Node* Parser::dispatch(JavaMethod& resolved, Type result, std::span<Node* const> arguments) {
  graph_.kept_calls.push_back({scope_->index, bci_, &resolved, std::nullopt});
  return call(resolved.vtable_index >= 0 ? CallKind::vtable : CallKind::interface, &resolved, result, arguments);
}

bool Parser::is_sole_target(const JavaMethod& resolved) const {
  return kind_ == CodeKind::optimized && !resolved.holder->is_interface() && !resolved.is_abstract() &&
         !resolved.overridden && allows(Guess::not_overridden);
}

void Parser::guard_sole_target(const JavaMethod& resolved) {
  guard({{}, out_.load(Width::i8, Alias::fresh, out_.address(&resolved.overridden), 0), out_.int_constant(0)},
        TrapKind::deoptimize, Guess::not_overridden);
}

Node* Parser::call_native(std::span<Node* const> arguments) {
  if (method_.handle_call != HandleCall::none) return call_through_handle(method_, arguments);
  const Type type = type_of(kind_of(result_type(method_.descriptor)));
  if (method_.leaf) return call(CallKind::leaf, method_.native, type, arguments);
  if (!method_.spills_arguments) {
    Node* result = call(CallKind::native, method_.native, type, arguments);
    return throw_if_pending(), result;
  }
  for (size_t i = 0; i < arguments.size(); ++i)
    out_.store_own(width_of(arguments[i]->type), Alias::any, arguments[i],
                   build_.request.threads.original_state.spilled + i);
  const Type raw = is_float(type) ? is_wide(type) ? Type::i64 : Type::i32 : type;
  Node* result = call(CallKind::native, method_.native, raw, std::array{out_.address(&method_)});
  throw_if_pending();
  return raw != type ? out_.compute(Op::bit_cast, type, {result}) : result;
}

void Parser::throw_if_pending() {
  Node* pending = out_.load_own(Width::i64, Alias::any, &build_.request.threads.original_state.pending_exception);
  guard({{}, pending, out_.long_constant(0)}, TrapKind::throw_pending);
}

bool Parser::decide_inlining(const JavaMethod& callee) {
  using enum tiering::Inlining;
  if (callee.native != nullptr) return true;
  if (callee.prerequisite != nullptr || callee.inlining == JavaMethod::Inline::never) return false;
  const MethodProfile* profile = MethodProfile::of(callee);
  const bool has_run = profile != nullptr && (profile->refresh(), *profile->invocations() != 0);
  const tiering::InlineCandidate candidate = as_candidate(callee);
  const bool is_glue =
      callee.inlining == JavaMethod::Inline::always && candidate.calls != 0 && nesting() < deepest_nesting;
  // Its body is no larger than the call, so no limit speaks against it.
  const bool is_trivial = speculation_.is_trivial(callee) && candidate.recursion == 0 && nesting() < deepest_nesting;
  const auto decide = [&] { return is_glue || is_trivial ? yes : speculation_.should_inline(candidate); };
  const tiering::Inlining answer = !has_run                                                         ? never_called
                                   : graph_.instruction_count() > (is_trivial ? 2 : 1) * most_nodes ? over_budget
                                                                                                    : decide();
  // Early code would stay, so it waits until this run has come as far as the training did.
  if (build_.request.is_early && candidate.calls == UINT32_MAX && decide() == yes &&
      (!has_run || !speculation_.is_ready(*profile)))
    throw NotReady{};
  MDA_LOG(inline_, "{} at bci {} of {}: {}", reference_to(callee).qualified_name(), bci_,
          reference_to(method_).qualified_name(), name(answer));
  if (answer != yes)
    graph_.kept_calls.push_back(
        {scope_->index, bci_, &callee, answer, answer == too_deep ? candidate.depth : candidate.bytecode_size});
  return answer == yes;
}

uint32_t Parser::nesting() const { return caller_ != nullptr ? caller_->nesting() + 1 : 0; }

tiering::InlineCandidate Parser::as_candidate(const JavaMethod& callee) const {
  const MethodProfile* profile = MethodProfile::of(callee);
  tiering::InlineCandidate candidate{static_cast<uint32_t>(callee.code.bytes.size()),
                                     profile != nullptr ? &profile->data : nullptr};
  const double share = share_of_peak();
  candidate.calls = share >= hot_share ? UINT32_MAX : share >= warm_share ? 1 : 0;
  // An object that is made ahead of a loop can be taken apart within it only if its constructor is in sight.
  if (callee.is_constructor() && out_.frequency() >= hot_share)
    candidate.calls = std::max<uint64_t>(candidate.calls, 1);
  candidate.inlined_bytes = graph_.inlined_bytes;
  for (const Parser* outer = this; outer != nullptr; outer = outer->caller_) {
    const bool is_free =
        outer->method_.inlining == JavaMethod::Inline::always || speculation_.is_trivial(outer->method_);
    candidate.depth += outer != this && !is_free ? 1 : 0;
    candidate.recursion += &outer->method_ == &callee ? 1 : 0;
  }
  return candidate;
}

}  // namespace mda::jit::ir
