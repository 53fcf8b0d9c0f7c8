// The intrinsics of objects, classes and references.
#include <mda/jit/frontend/intrinsic_tables.h>
#include <mda/jit/runtime/java.h>

namespace mda::jit::ir {
namespace {

Node* nothing(GraphWriter&, Arguments) { return nullptr; }

// A class has no mirror until it is first asked for.
Node* get_class(GraphWriter& out, Arguments arguments) {
  if (Klass* exact = out.exact_class(arguments[0])) return out.object_constant(mirror_of(*exact));
  Node* mirror = out.may_trap(out.append(Op::mirror, Type::ref, {out.class_of(arguments[0])}), TrapKind::mirror);
  mirror->non_null = true;
  return mirror;
}

template <size_t offset, int32_t mask, Relation relation, int32_t value>
Node* test_class(GraphWriter& out, Arguments arguments) {
  Node* klass = out.load(Width::i32, Alias::immutable, arguments[0], mirror_klass_offset);
  return as_boolean(out, {{relation}, klass_bits(out, klass, offset, mask), out.int_constant(value)});
}

// The collector may clear it between two loads.
Node* get_referent(GraphWriter& out, Arguments arguments) {
  return out.load(Width::ref, Alias::fresh, arguments[0], known<"java/lang/ref/Reference">().referent_offset);
}

Node* refers_to(GraphWriter& out, Arguments arguments) {
  return as_boolean(out, {{Relation::eq}, get_referent(out, arguments), arguments[1]});
}

Node* keep_reachable(GraphWriter& out, Arguments arguments) {
  out.append(Op::keep, Type::none, {arguments[0]});
  return nullptr;
}

constexpr Intrinsic of_object[] = {
    {"<init>", "()V", nothing},
    {"getClass", "()Ljava/lang/Class;", get_class},
    {"hashCode", "()I", as_pure_call},
};
constexpr Intrinsic of_system[] = {{"identityHashCode", "(Ljava/lang/Object;)I", as_pure_call}};
constexpr Intrinsic of_class[] = {
    {"isArray", "()Z", test_class<offsetof(Klass, element), -1, Relation::ne, 0>},
    {"isInterface", "()Z", test_class<offsetof(Klass, flags), access::interface, Relation::ne, 0>},
    {"isPrimitive", "()Z",
     test_class<offsetof(Klass, kind), 0xff, Relation::ne, static_cast<int>(ValueKind::reference)>},
    {"isInstance", "(Ljava/lang/Object;)Z", as_pure_call},
};
constexpr Intrinsic of_reference[] = {
    {"get", "()Ljava/lang/Object;", get_referent},
    {"refersTo0", "(Ljava/lang/Object;)Z", refers_to},
    {"reachabilityFence", "(Ljava/lang/Object;)V", keep_reachable},
};
constexpr Intrinsic of_phantom_reference[] = {{"refersTo0", "(Ljava/lang/Object;)Z", refers_to}};

}  // namespace

std::span<const IntrinsicTable> object_intrinsics() {
  static constexpr IntrinsicTable tables[] = {
      {"java/lang/Object", of_object},
      {"java/lang/System", of_system},
      {"java/lang/Class", of_class},
      {"java/lang/ref/Reference", of_reference},
      {"java/lang/ref/PhantomReference", of_phantom_reference},
  };
  return tables;
}

}  // namespace mda::jit::ir
