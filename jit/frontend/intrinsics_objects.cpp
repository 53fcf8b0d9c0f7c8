// The intrinsics of objects, classes and references.
#include <mda/jit/frontend/intrinsic_tables.h>
#include <mda/jit/runtime/java.h>

namespace mda::jit::ir {
namespace {

Node* nothing(GraphWriter&, Arguments) { return nullptr; }

Node* get_class(GraphWriter& out, Arguments arguments) { return mirror_for(out, out.class_of(arguments[0])); }

int32_t ask_identity_hash(const Object* object) noexcept { return runtime().heap().identity_hash(object); }

// As IdentityHashes::find(). The call keeps the object in its place until then.
Node* identity_hash(GraphWriter& out, Arguments arguments) {
  using Hashes = IdentityHashes;
  const auto ask = [&] {
    return call_purely(out, reinterpret_cast<const void*>(&ask_identity_hash), Type::i32, arguments);
  };
  if (out.graph.kind == CodeKind::first) return ask();
  const auto by = [&](Op op, Node* value, int distance) { return out.compute(op, value, out.int_constant(distance)); };
  Join hash(out.graph.arena);
  if (!out.is_non_null(arguments[0])) {
    const Path is_object = out.split({{}, arguments[0], out.null()}, 0.001);
    out.arrive(hash, out.int_constant(0));
    out.path = is_object;
  }
  Node* address = out.compute(Op::bit_cast, Type::i64, {arguments[0]});
  Node* origin = out.long_constant(static_cast<int64_t>(runtime().heap().identity_hashes().link_of_card_zero()));
  Node* link = out.load(Width::i64, Alias::fresh, origin, 0, by(Op::shl, by(Op::shr, address, CardTable::shift), 3));
  Node* word = by(Op::bit_and, by(Op::shr, out.convert(Type::i32, address), 3), card_words - 1);
  Node* table = out.compute(Op::add, by(Op::sar, link, Hashes::shift_bits), out.address(Hashes::no_entries));
  Node* entry = out.load(Width::i32, Alias::fresh, table, 0, out.compute(Op::shr, word, out.convert(Type::i32, link)));
  // That of another word leaves high bits.
  Node* found = by(Op::rotate_left, out.compute(Op::bit_xor, entry, word), Hashes::hash_bits);
  const Path has_none = out.split({{Relation::below}, by(Op::add, found, -1), out.int_constant(Hashes::highest)}, 0.99);
  out.arrive(hash, found);
  out.path = has_none;
  out.arrive(hash, ask());
  return out.finish(hash);
}

Node* get_superclass(GraphWriter& out, Arguments arguments) {
  Node *klass = klass_in(out, arguments[0]), *super = klass_bits(out, klass, offsetof(Klass, super), -1);
  Join mirror(out.graph.arena), has_none(out.graph.arena);
  go_on_if(out, {{Relation::ne}, super, out.int_constant(0)}, 0.8, has_none);
  if (out.reachable())
    go_on_if(out, klass_test(out, klass, offsetof(Klass, flags), access::interface, Relation::eq), 0.9, has_none);
  if (out.reachable()) out.arrive(mirror, mirror_for(out, super));
  out.finish(has_none);
  out.arrive(mirror, out.null());
  return out.finish(mirror);
}

template <size_t offset, int32_t mask, Relation relation, int32_t value>
Node* test_class(GraphWriter& out, Arguments arguments) {
  return as_boolean(out, klass_test(out, klass_in(out, arguments[0]), offset, mask, relation, value));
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
    {"hashCode", "()I", identity_hash},
};
constexpr Intrinsic of_system[] = {{"identityHashCode", "(Ljava/lang/Object;)I", identity_hash}};
constexpr Intrinsic of_class[] = {
    {"isArray", "()Z", test_class<offsetof(Klass, element), -1, Relation::ne, 0>},
    {"isInterface", "()Z", test_class<offsetof(Klass, flags), access::interface, Relation::ne, 0>},
    {"isPrimitive", "()Z",
     test_class<offsetof(Klass, kind), 0xff, Relation::ne, static_cast<int>(ValueKind::reference)>},
    {"getSuperclass", "()Ljava/lang/Class;", get_superclass},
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
