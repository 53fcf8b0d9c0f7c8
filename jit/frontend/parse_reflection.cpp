// The Parser's answers to reflection, in place of natives. These have no
// profile, so counts do not depend on whether they are answered here.
#include <mda/jit/frontend/intrinsic_tables.h>
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/dispatch.h>
#include <mda/jit/runtime/java.h>

namespace mda::jit::ir {
namespace {

Klass* constant_class(const Node* value) {
  Object* mirror = constant_object(value);
  return mirror != nullptr && &mirror->klass() == &known<"java/lang/Class">() ? &klass_of(mirror) : nullptr;
}

int32_t ask_subtype(uint32_t klass, uint32_t wanted) noexcept {
  acquire_what_was_linked();
  return is_subtype(*from_address<Klass>(klass), *from_address<Klass>(wanted)) ? 1 : 0;
}

}  // namespace

// The class of the method that called this one, if that has been inlined too.
Node* Parser::known_caller() {
  const Parser* outer = caller_;
  while (outer != nullptr && is_reflection_frame(outer->method_)) outer = outer->caller_;
  return outer != nullptr ? out_.object_constant(mirror_of(outer->holder_)) : nullptr;
}

Node* Parser::is_subtype_of(Node* klass, Node* wanted) {
  if (wanted->is_constant())
    return as_boolean(out_, subtype_test(klass, *from_address<Klass>(static_cast<uint64_t>(wanted->bits()))));
  Node* offset = klass_bits(out_, wanted, offsetof(Klass, check_offset), -1);
  Node* shown = out_.load(Width::i32, Alias::immutable, out_.compute(Op::add, klass, offset), 0);
  Join join{graph_.arena};
  const Path has_no_place = out_.split({{Relation::ne}, offset, out_.int_constant(0)}, 0.8);
  out_.arrive(join, as_boolean(out_, {{}, shown, wanted}));
  out_.path = has_no_place;
  out_.arrive(join,
              call_purely(out_, reinterpret_cast<const void*>(&ask_subtype), Type::i32, std::array{klass, wanted}));
  return out_.finish(join);
}

Node* Parser::is_instance_of(Node* object, Node* wanted) {
  constexpr double null_share = 0.1;
  Join join{graph_.arena};
  if (!out_.is_non_null(object)) {
    const Test is_null{{}, object, out_.null()};
    const Path others = out_.split(is_null, null_share);
    out_.arrive(join, out_.int_constant(0));
    out_.path = others;
    out_.learn(object, out_.known(is_null.negated()));
  }
  if (out_.reachable()) out_.arrive(join, is_subtype_of(out_.class_of(out_.recall(object)), wanted));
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
  return is("java/lang/Class", "isInstance") ? is_instance_of(arguments[1], klass_in(out_, arguments[0])) : nullptr;
}

}  // namespace mda::jit::ir
