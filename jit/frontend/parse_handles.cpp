// The Parser's calls through method handles. Where the handle is a constant they are plain calls, which may be inlined.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/java.h>
#include <mda/jit/runtime/natives/native.h>

namespace mda::jit::ir {
namespace {

// Both classes are loaded by the time that a handle is called.
uint32_t form_offset() { return field_named(known<"java/lang/invoke/MethodHandle">(), "form").offset; }
uint32_t entry_offset() { return field_named(known<"java/lang/invoke/LambdaForm">(), "vmentry").offset; }

// The last argument of a linkTo method is not the callee's.
std::span<Node* const> passed_on(HandleCall call, std::span<Node* const> arguments) {
  return call == HandleCall::invoke_basic ? arguments : arguments.first(arguments.size() - 1);
}

}  // namespace

// The address of the JavaMethod that the handle or the member names.
Node* Parser::load_target(HandleCall call, std::span<Node* const> arguments) {
  // Where such a load stays, no test has to hold it back.
  const auto load = [&](Width width, Node* base, uint32_t offset) {
    Node* value = out_.load(width, unchecked(base)->non_null ? Alias::fresh : Alias::any, base, offset);
    value->non_null = width == Width::ref;
    return value;
  };
  Node* member = arguments.back();
  if (call == HandleCall::invoke_basic)
    member = load(Width::ref, load(Width::ref, arguments[0], form_offset()), entry_offset());
  return load(Width::i32, member, member_target_offset);
}

JavaMethod* Parser::known_target(const JavaMethod& linker, std::span<Node* const> arguments) {
  const bool is_basic = linker.handle_call == HandleCall::invoke_basic;
  Object* member = kind_ != CodeKind::first ? constant_object(is_basic ? arguments[0] : arguments.back()) : nullptr;
  if (member == nullptr || (is_basic && counts() && !allows(Guess::same_target))) return nullptr;
  if (is_basic) member = member->at<Object*>(form_offset())->at<Object*>(entry_offset());
  const uint32_t target = member->at<uint32_t>(member_target_offset);
  // A handle may come to have another form that does the same, but counts in its own method.
  if (is_basic && counts())
    guard({{}, load_target(linker.handle_call, arguments), out_.int_constant(target)}, TrapKind::deoptimize,
          Guess::same_target);
  return from_address<JavaMethod>(target);
}

// This counts the call too, since its guards must come first.
Node* Parser::call_through_handle(JavaMethod& linker, std::span<Node* const> arguments) {
  const Type result = type_of(kind_of(result_type(linker.descriptor)));
  List<Node*> values(arguments.begin(), arguments.end(), graph_.arena);
  JavaMethod* callee = &linker;
  HandleCall how = linker.handle_call;
  bool dispatches = false;
  const auto check_receiver = [&] {
    if (how != HandleCall::to_static && kind_ == CodeKind::optimized) values[0] = check_null(values[0]);
  };
  for (JavaMethod* known = nullptr; how != HandleCall::none; callee = known, how = known->handle_call) {
    if (check_receiver(); !out_.reachable() || (known = known_target(*callee, values)) == nullptr) break;
    dispatches = how == HandleCall::to_virtual && !known->can_bind_statically();
    values.resize(passed_on(how, values).size());
  }
  if (dispatches && out_.exact_class(values[0]) == nullptr && is_sole_target(*callee)) {
    guard_sole_target(*callee);
    dispatches = false;
  }
  if (profile_ != nullptr) {
    probe(profile_->cell(profile_->record(bci_), cell::count));
    count_classes(arguments);
  }
  if (how == HandleCall::none ? !callee->is_static() : how != HandleCall::to_static) values[0] = check_null(values[0]);
  if (!out_.reachable()) return nullptr;

  if (how == HandleCall::none) {
    // A handle casts through Class.cast, which yields no proof that the callee's loads could wait for.
    for (Node*& value : values)
      if (value->type == Type::ref && !value->is_constant()) value = out_.checked(value, out_.reached());
    Klass* exact = dispatches ? out_.exact_class(values[0]) : nullptr;
    JavaMethod* selected = exact != nullptr ? try_select(*exact, *callee) : dispatches ? nullptr : callee;
    return selected != nullptr ? call_exactly(*selected, values) : dispatch(*callee, result, values);
  }
  Node* target = load_target(how, values);
  if (how == HandleCall::to_virtual) {
    const auto choose = [](Object* receiver, uint32_t resolved) {
      return low_address(&select(receiver->klass(), *from_address<JavaMethod>(resolved)));
    };
    target = call(CallKind::native, native_entry(choose), Type::i32, std::array{values[0], target});
    throw_if_pending();
  }
  values.resize(passed_on(how, values).size());
  values.push_back(target);
  return call(CallKind::computed, nullptr, result, values);
}

}  // namespace mda::jit::ir
