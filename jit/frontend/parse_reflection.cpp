// The Parser's answers to reflection, where the class or the caller is known. All of these are natives, which have no
// profile, so counts do not depend on whether they are answered here.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/java.h>

namespace mda::jit::ir {
namespace {

Klass* constant_class(const Node* value) {
  Object* mirror = constant_object(value);
  return mirror != nullptr && &mirror->klass() == &known<"java/lang/Class">() ? &klass_of(mirror) : nullptr;
}

}  // namespace

// The class of the method that called this one, if that has been inlined too.
Node* Parser::known_caller() {
  const Parser* outer = caller_;
  while (outer != nullptr && is_reflection_frame(outer->method_)) outer = outer->caller_;
  return outer != nullptr ? out_.object_constant(mirror_of(outer->holder_)) : nullptr;
}

Node* Parser::is_instance_of(Node* object, Klass& wanted) {
  constexpr double null_share = 0.1;
  Join join{graph_.arena};
  if (!out_.is_non_null(object)) {
    const Test is_null{{}, object, out_.null()};
    const Path others = out_.split(is_null, null_share);
    out_.arrive(join, out_.int_constant(0));
    out_.path = others;
    out_.learn(object, out_.known(is_null.negated()));
  }
  if (out_.reachable())
    out_.arrive(join, out_.select(subtype_test(out_.class_of(out_.recall(object)), wanted), out_.int_constant(1),
                                  out_.int_constant(0)));
  return out_.finish(join);
}

Node* Parser::answer_reflection(const JavaMethod& callee, std::span<Node* const> arguments) {
  if (kind_ == CodeKind::first || callee.native == nullptr || profile_ == nullptr) return nullptr;
  const auto is = [&](std::string_view holder, std::string_view name) {
    return callee.name == name && callee.holder->name == holder;
  };
  if (is("jdk/internal/reflect/Reflection", "getCallerClass")) return known_caller();
  // Only the heap knows the site of what a native allocates.
  if (is("jdk/internal/misc/Unsafe", "allocateInstance") && !build_.request.site_counters.counts_allocations) {
    Klass* klass = constant_class(arguments[1]);
    const bool is_plain = klass != nullptr && klass->is_initialized() && !klass->is_abstract() &&
                          !klass->is_interface() && klass != &known<"java/lang/Class">();
    return is_plain ? allocate(Op::new_object, klass, {}) : nullptr;
  }
  Klass* klass =
      callee.holder == &known<"java/lang/Class">() && !callee.is_static() ? constant_class(arguments[0]) : nullptr;
  if (klass == nullptr || klass->is_primitive()) return nullptr;
  if (callee.name == "isInstance") return is_instance_of(arguments[1], *klass);
  Klass* other = callee.name == "isAssignableFrom" ? constant_class(arguments[1]) : nullptr;
  return other != nullptr ? out_.int_constant(is_subtype(*other, *klass) ? 1 : 0) : nullptr;
}

}  // namespace mda::jit::ir
