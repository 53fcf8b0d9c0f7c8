// The table of shortcuts, and those that only compute.
#include <mda/jit/frontend/shortcut_writer.h>

namespace mda::jit::ir {
namespace {

Node* load_current_thread(Shortcut& way, Arguments) {
  const void* variable = &threads().original_state.thread_object;
  return way.require_object(way.out.load_own(Width::ref, alias_of(variable), variable));
}

Node* is_assignable_from(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Node* other = way.require_object(arguments[1]);
  return out.reachable() ? way.site.is_subtype(klass_in(out, other), klass_in(out, arguments[0])) : nullptr;
}

Node* load_modifiers(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Node* modifiers = out.load(Width::i32, Alias::fresh, klass_in(out, arguments[0]), offsetof(Klass, modifiers));
  way.require({{Relation::ge}, modifiers, out.int_constant(0)});
  return modifiers;
}

Node* load_enum_constants(Shortcut& way, Arguments arguments) {
  const JavaField& field = *way.native.holder->declared_field("enumConstants");
  return way.require_object(way.out.load(Width::ref, Alias::fresh, arguments[0], field.offset));
}

Node* multiply_exactly(Shortcut& way, Arguments arguments) {
  GraphWriter& out = way.out;
  Node* product = out.compute(Op::mul, arguments[0], arguments[1]);
  way.require({{Relation::eq},
               out.compute(Op::mul_high, arguments[0], arguments[1]),
               out.compute(Op::sar, product, out.int_constant(63))});
  return product;
}

struct Row {
  std::string_view holder, name;
  Node* (*write)(Shortcut&, Arguments);
  bool allocates = false, is_mostly_taken = true;
};

const Row* find_shortcut(const BuildRequest& request, const JavaMethod& callee) {
  static constexpr Row rows[] = {
      {"java/lang/System", "arraycopy", copy_short_array, false, false},
      {"java/util/Arrays", "fill", fill_short_array, false, false},
      {"java/lang/Object", "clone", clone_object, true},
      {"java/util/Arrays", "copyOf", copy_references, true},
      {"java/util/Arrays", "copyOfRange", copy_reference_range, true},
      {"java/lang/reflect/Array", "newArray", new_reflected_array, true},
      {"java/lang/reflect/Array", "getLength", reflected_length},
      {"java/lang/Class", "isAssignableFrom", is_assignable_from},
      {"java/lang/Class", "getModifiers", load_modifiers},
      {"java/lang/Class", "getEnumConstantsShared", load_enum_constants},
      {"java/lang/Math", "multiplyExact", multiply_exactly},
      {"java/lang/Thread", "currentThread", load_current_thread},
      {"java/lang/Thread", "currentCarrierThread", load_current_thread},
  };
  if (callee.native == nullptr || callee.holder->origin != Klass::Origin::jdk) return nullptr;
  for (const Row& row : rows)
    if (callee.name == row.name && callee.holder->name == row.holder)
      return !row.allocates || may_allocate(request) ? &row : nullptr;
  return nullptr;
}

}  // namespace

bool mostly_takes_shortcut(const BuildRequest& request, const JavaMethod& callee) {
  const Row* row = request.kind != CodeKind::first ? find_shortcut(request, callee) : nullptr;
  return row != nullptr && row->is_mostly_taken;
}

Node* call_with_shortcut(GraphWriter& out, const BuildRequest& request, const JavaMethod& native, Arguments arguments,
                         const NativeSite& site) {
  const Row* row = out.reachable() ? find_shortcut(request, native) : nullptr;
  if (row == nullptr) return site.call();
  Shortcut way{out, native, site};
  Join done(out.graph.arena);
  out.arrive(done, row->write(way, arguments));
  out.finish(way.left);
  if (out.reachable()) out.arrive(done, site.call());
  return out.finish(done);
}

}  // namespace mda::jit::ir
