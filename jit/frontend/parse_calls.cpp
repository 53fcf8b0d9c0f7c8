// The Parser's calls, inlining and type checks: the instructions that depend on an object's class.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/linker.h>
#include <mda/jit/runtime/runtime.h>

namespace mda::jit::ir {
namespace {

// A site that runs less often than this, beside the root's hottest block, gets only small callees inlined.
constexpr double hot_share = 0.02;
constexpr double warm_share = 0.001;
constexpr uint32_t most_nodes = 6000;
constexpr double null_share = 0.2;  // a profile says only that there were some

}  // namespace

// Runs `arm` once for each class that is worth a test, and with null for all others, and counts the rows.
template <class Arm>
Node* Parser::dispatch_on_class(Node* object, const Speculation::Classes& classes, Arm&& arm) {
  const Record record = profile_->record(bci_);
  Klass* known = out_.exact_class(object);
  if (known != nullptr && !counts()) return arm(known);

  Join join{graph_.arena};
  Node* klass = classes.tested != 0 ? out_.class_of(object) : nullptr;
  uint64_t remaining = classes.types.total();
  for (uint32_t i = 0; i < classes.tested && out_.reachable(); ++i) {
    const Receiver row = classes.types.rows[i];
    Klass& expected = *from_address<Klass>(row.klass);
    const Test test{{}, klass, out_.class_constant(expected)};
    Path others;
    if (i + 1 == classes.tested && classes.on_miss != Guess::none)
      guard(test, TrapKind::deoptimize, classes.on_miss);
    else
      others = out_.split(test, (static_cast<double>(row.count) + 0.1) / (static_cast<double>(remaining) + 0.2));
    remaining -= row.count;
    if (out_.reachable()) {
      out_.learn(object, &expected);
      probe(profile_->receiver_cell(record, expected));
      out_.arrive(join, arm(&expected));
    }
    out_.path = others;
  }
  if (classes.on_miss != Guess::none) leave(TrapKind::deoptimize, classes.on_miss);
  if (out_.reachable()) {
    probe(profile_->overflow_cell(record));
    out_.arrive(join, arm(known));
  }
  return out_.finish(join);
}

std::span<Node*> Parser::pop_arguments(const Instruction& instruction, Type& result) {
  const Opcode opcode = instruction.opcode;
  const bool is_dynamic = opcode == Opcode::invokedynamic;
  const Signature signature{is_dynamic ? holder_.pool().invoke_dynamic(instruction.u2()).descriptor
                                       : holder_.pool().method(instruction.u2()).descriptor,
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
                       ? peek_call_site(holder_, instruction.u2())
                       : peek_method(holder_, instruction.u2(), static_cast<Invoke>(opcode));
  if (callee != nullptr && opcode == Opcode::invokestatic && !is_usable(*callee->holder)) callee = nullptr;
  if (callee == nullptr && leaves_unlinked()) return;
  if (opcode != Opcode::invokestatic && opcode != Opcode::invokedynamic) check_null(arguments[0]);
  if (!out_.reachable()) return;

  Node* result = nullptr;
  if (callee != nullptr && (opcode == Opcode::invokespecial || callee->can_bind_statically())) {
    probe(profile_->cell(profile_->record(bci_), cell::count));
    count_classes(arguments);
    result = call_exactly(*callee, arguments);
  } else if (callee == nullptr || tier_ == CodeKind::first) {
    result = call_through_cache(type, arguments);
  } else {
    result = call_virtually(*callee, type, arguments);
  }
  if (type != Type::none && out_.reachable()) push(result);
}

Node* Parser::call(CallKind kind, const void* target, Type result, std::span<Node* const> arguments) {
  Node* node = out_.append(graph_.new_node(Op::call, result, arguments));
  node->call_kind = kind;
  node->imm = reinterpret_cast<intptr_t>(target);
  if (kind < CallKind::leaf) may_throw(node, TrapKind::call);
  return result != Type::none ? node : nullptr;
}

Node* Parser::call_through_cache(Type result, std::span<Node* const> arguments) {
  auto* cache = runtime().low().make<InlineCache>();
  cache->entry = build_.request.cache_miss;
  count_classes(arguments);
  return call(CallKind::direct, cache, result, arguments);
}

Node* Parser::call_exactly(JavaMethod& callee, std::span<Node* const> arguments) {
  if (Node* result = nullptr; expand_intrinsic(out_, callee, arguments, result)) return result;
  const Type type = type_of(kind_of(result_type(callee.descriptor)));
  if (callee.native != nullptr && callee.leaf) return call(CallKind::leaf, callee.native, type, arguments);
  if (!should_inline(callee)) return call(CallKind::direct, &callee, type, arguments);
  Node* result = Parser{build_, callee, this}.parse_inlined(arguments);
  out_.at = {scope_, bci_};
  return result;
}

Node* Parser::call_virtually(JavaMethod& resolved, Type result, std::span<Node* const> arguments) {
  const Record record = profile_->record(bci_);
  Speculation::Classes classes = speculation_.classes(*profile_, record);
  const bool sole_target = tier_ == CodeKind::optimized && !resolved.holder->is_interface() && !resolved.is_abstract() &&
                           !resolved.overridden && allows(Guess::not_overridden);
  // The class hierarchy alone settles the target, but a sure class also settles the calls inside the callee.
  if (sole_target && (classes.tested != 1 || classes.on_miss == Guess::none)) classes = {};
  return dispatch_on_class(arguments[0], classes, [&](Klass* klass) {
    JavaMethod* callee = klass != nullptr ? try_select(*klass, resolved) : nullptr;
    if (callee == nullptr && sole_target) {
      Node* flag = out_.address(&resolved.overridden);
      guard({{}, out_.load(Width::i8, static_cast<Alias>(flag->imm), flag, 0), out_.int_constant(0)}, TrapKind::deoptimize,
            Guess::not_overridden);
      callee = &resolved;
    }
    count_classes(arguments);
    if (callee != nullptr) return call_exactly(*callee, arguments);
    return call(resolved.vtable_index >= 0 ? CallKind::vtable : CallKind::interface, &resolved, result, arguments);
  });
}

Node* Parser::call_native(std::span<Node* const> arguments) {
  const Type type = type_of(kind_of(result_type(method_.descriptor)));
  Node* result = call(method_.leaf ? CallKind::leaf : CallKind::native, method_.native, type, arguments);
  if (!method_.leaf) {
    Node* pending = out_.load(Width::i64, any_alias, out_.address(&runtime().state().pending_exception), 0);
    guard({{}, pending, graph_.constant(Type::i64, 0)}, TrapKind::throw_pending);
  }
  return result;
}

bool Parser::should_inline(const JavaMethod& callee) const {
  if (tier_ == CodeKind::first) return false;
  if (callee.native != nullptr) return true;
  const MethodProfile* profile = MethodProfile::of(callee);
  if (profile == nullptr || *profile->invocations() == 0 || graph_.node_count() > most_nodes) return false;
  tiering::InlineCandidate candidate{static_cast<uint32_t>(callee.code.bytes.size()), &profile->data};
  const double share = out_.frequency() / build_.peak_frequency;
  candidate.calls = share >= hot_share ? UINT32_MAX : share >= warm_share ? 1 : 0;
  candidate.inlined_bytes = graph_.inlined_bytes;
  for (const Parser* outer = this; outer != nullptr; outer = outer->caller_) {
    candidate.depth += outer != this ? 1 : 0;
    candidate.recursion += &outer->method_ == &callee ? 1 : 0;
  }
  return speculation_.should_inline(candidate);
}

Test Parser::subtype_test(Node* klass, Klass& wanted) {
  if (klass->is_constant())
    return {{}, out_.int_constant(is_subtype(*klass->pointer<Klass>(), wanted) ? 1 : 0), out_.int_constant(1)};
  if (wanted.is_final() && !wanted.is_array()) return {{}, klass, out_.class_constant(wanted)};
  if (wanted.check_offset != 0)
    return {{}, out_.load(Width::i32, immutable_alias, klass, wanted.check_offset), out_.class_constant(wanted)};
  Node* answer = out_.append(out_.make(Op::type_answer, Type::i32, {klass}));
  answer->imm = reinterpret_cast<intptr_t>(&wanted);
  answer->trap = TrapKind::type_answer;
  return {{}, answer, out_.int_constant(Klass::yes)};
}

void Parser::check_store(Node* array, Node* object) {
  const Klass* array_class = out_.exact_class(array);
  Klass* exact = out_.exact_class(object);
  const bool certain =
      array_class != nullptr && array_class->is_array() &&
      (exact != nullptr ? is_subtype(*exact, *array_class->element) : array_class->element->name == "java/lang/Object");
  if (!certain && !object->is_constant(0))
    out_.append(may_throw(out_.make(Op::store_check, Type::none, {out_.class_of(array), object}), TrapKind::store_check));
}

// The object is not null. The VM counts the failures that throw.
Node* Parser::check_class(Opcode opcode, Node* object, Klass* exact, Klass* wanted, Node* array) {
  count_classes(std::array{object, array});
  if (opcode == Opcode::aastore) return check_store(array, object), nullptr;
  Node* klass = exact != nullptr ? out_.class_constant(*exact) : out_.class_of(object);
  const Test test = subtype_test(klass, *wanted);
  if (opcode == Opcode::checkcast) return guard(test, TrapKind::class_cast, Guess::none, klass), nullptr;
  if (!counts()) return out_.select(test, out_.int_constant(1), out_.int_constant(0));
  Join join{graph_.arena};
  const Path fails = out_.split(test, 0.5);
  out_.arrive(join, out_.int_constant(1));
  out_.path = fails;
  probe(profile_->cell(profile_->record(bci_), cell::count), -1);
  out_.arrive(join, out_.int_constant(0));
  return out_.finish(join);
}

// Returns the answer of an instanceof.
Node* Parser::parse_type_check(Opcode opcode, Node* object, Node* array) {
  Klass* wanted = nullptr;
  if (opcode != Opcode::aastore) {
    holder_.pool().class_name(map_->at(bci_).u2());  // checks the entry's kind
    wanted = peek_class(holder_, map_->at(bci_).u2());
  }
  const bool linked = wanted != nullptr || opcode == Opcode::aastore;
  if (tier_ == CodeKind::first || (!linked && !allows(Guess::unlinked))) {
    Node* arguments[] = {object, array};
    return call_through_cache(opcode == Opcode:: instanceof ? Type::i32 : Type::none,
                                                            {arguments, array != nullptr ? 2U : 1U});
  }

  if (opcode == Opcode::aastore && !counts()) {
    count_classes(std::array{object, array});
    return check_store(array, object), nullptr;
  }

  const Record record = profile_->record(bci_);
  Join join{graph_.arena};
  if (!out_.is_non_null(object)) {
    const Test is_null{{}, object, out_.null()};
    if (record.null_seen() != TriState::yes && (counts() || allows(Guess::never_null))) {
      guard(is_null.negated(), TrapKind::deoptimize, Guess::never_null);
    } else {
      const Path others = out_.split(is_null, null_share);
      count_classes(std::array{out_.null(), array});
      out_.arrive(join, opcode == Opcode:: instanceof ? out_.int_constant(0) : nullptr);
      out_.path = others;
    }
    out_.learn(object);
  }
  if (out_.reachable() && (linked || !leaves_unlinked())) {
    Speculation::Classes classes = speculation_.classes(*profile_, record);
    // The general test costs hardly more than one guard, so only a sure class is worth the guess.
    if (!counts() && (classes.tested != 1 || classes.on_miss == Guess::none)) classes = {};
    out_.arrive(join, dispatch_on_class(object, classes, [&](Klass* exact) {
                  return check_class(opcode, object, exact, wanted, array);
                }));
  }
  return out_.finish(join);
}

}  // namespace mda::jit::ir
