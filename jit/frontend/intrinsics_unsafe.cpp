// The intrinsics of jdk.internal.misc.Unsafe. Its accesses take the receiver, a base that may be null, and an offset.
#include <mda/jit/frontend/intrinsic_tables.h>
#include <mda/jit/runtime/objects/klass.h>

namespace mda::jit::ir {
namespace {

// A plain load changes nothing that is known of memory. It stays where it is, and any base is safe there.
Node* load_plainly(GraphWriter& out, Width width, Node* base, Node* offset) {
  Node* any_base = out.checked(base, out.known({{Relation::above_eq}, base, out.null()}));
  return out.load(width, Alias::fresh, out.checked(any_base, out.reached()), 0, offset);
}

// Buffers, segments and views of byte arrays never reach a field, so their own fields outlast their stores.
bool is_for_buffer(const Scope* scope) {
  while (scope != nullptr && scope->method->holder->name == "jdk/internal/misc/Unsafe") scope = scope->caller;
  if (scope == nullptr || scope->method->holder->origin != Klass::Origin::jdk) return false;
  const std::string_view caller = scope->method->holder->name;
  return caller == "jdk/internal/misc/ScopedMemoryAccess" ||
         caller.starts_with("java/lang/invoke/VarHandleByteArrayAs");
}

// getInt(base, offset), putReferenceVolatile(base, offset, value) and the like. No access moves across one that is
// ordered, so only a volatile store needs the processor's fence.
bool expand_access(GraphWriter& out, const JavaMethod& callee, Arguments arguments, Node*& result) {
  const bool is_volatile = callee.name.ends_with("Volatile");
  const bool is_ordered = is_volatile || callee.name.ends_with("Release") || callee.name.ends_with("Opaque");
  if ((callee.flags & access::native) == 0 && !is_ordered && !callee.name.ends_with("Unaligned")) return false;
  const Signature signature = callee.signature();
  if (callee.name.starts_with("get") && arguments.size() == 3 && signature.result() != ValueKind::boolean) {
    const Width width = width_of(signature.result());
    result = is_ordered ? out.load(width, Alias::any, arguments[1], 0, arguments[2])
                        : load_plainly(out, width, arguments[1], arguments[2]);
    if (is_volatile) out.fence(Fence::for_compiler);
  } else if (callee.name.starts_with("put") && arguments.size() == 4) {
    const Alias alias = !is_ordered && is_for_buffer(out.at.scope) ? Alias::buffer : Alias::any;
    out.store(width_of(signature.arguments()[3]), alias, arguments[3], arguments[1], 0, arguments[2]);
    if (is_volatile) out.fence(Fence::for_processor);
  } else {
    return false;
  }
  return true;
}

// The JDK builds the narrower kinds, floating point and the weaker orders from these.
bool expand_atomic(GraphWriter& out, const JavaMethod& callee, Arguments arguments, Node*& result) {
  static constexpr struct {
    std::string_view prefix;
    Op op;
    bool tells_success = false;
  } families[] = {{"compareAndSet", Op::compare_exchange, true},
                  {"compareAndExchange", Op::compare_exchange},
                  {"getAndAdd", Op::exchange_add},
                  {"getAndSet", Op::exchange}};
  for (const auto& [prefix, op, tells_success] : families) {
    if (!callee.name.starts_with(prefix)) continue;
    const std::string_view kind = callee.name.substr(prefix.size());
    if (kind != "Int" && kind != "Long" && kind != "Reference") return false;
    Node* inputs[] = {arguments.back(), arguments[1], arguments[2], arguments[3]};
    const Type type = arguments.back()->type;
    const Access place{Alias::any, 0, width_of(type), 1, false, type == Type::ref ? Card::of_slot : Card::none};
    out.fence(Fence::for_compiler);
    result = out.append(out.graph.new_node(op, type, {inputs, op == Op::compare_exchange ? 4U : 3U}, place));
    out.fence(Fence::for_compiler);
    if (tells_success) result = as_boolean(out, {{Relation::eq}, result, arguments[3]});
    return true;
  }
  return false;
}

}  // namespace

bool expand_unsafe_method(GraphWriter& out, const JavaMethod& callee, Arguments arguments, Node*& result) {
  if (callee.name.ends_with("Fence")) {
    out.fence(callee.name == "fullFence" ? Fence::for_processor : Fence::for_compiler);
    return true;
  }
  return callee.descriptor.starts_with("(Ljava/lang/Object;J") &&
         (expand_atomic(out, callee, arguments, result) || expand_access(out, callee, arguments, result));
}

}  // namespace mda::jit::ir
