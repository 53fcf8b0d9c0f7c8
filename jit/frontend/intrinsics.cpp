// The table of intrinsics, and the IR of each.
#include <mda/jit/frontend/intrinsics.h>
#include <mda/jit/runtime/java.h>

namespace mda::jit::ir {
namespace {

using Arguments = std::span<Node* const>;

struct Intrinsic {
  std::string_view holder, name, descriptor;
  Node* (*expand)(GraphWriter&, Arguments);
};

template <Op op, Type type>
Node* as_operation(GraphWriter& out, Arguments arguments) {
  return out.compute(out.graph.new_node(op, type, arguments));
}

template <Rounding rounding>
Node* rounded(GraphWriter& out, Arguments arguments) {
  return out.compute(Op::round, Type::f64, {arguments[0]}, rounding);
}

template <Relation relation>
Node* extreme(GraphWriter& out, Arguments arguments) {
  return out.select({{relation}, arguments[0], arguments[1]}, arguments[0], arguments[1]);
}

Node* integer_abs(GraphWriter& out, Arguments arguments) {
  Node* value = arguments[0];
  return out.select({{Relation::lt}, value, out.graph.constant(value->type, 0)},
                    out.compute(Op::neg, value->type, {value}), value);
}

// A class has no mirror until it is first asked for.
Node* get_class(GraphWriter& out, Arguments arguments) {
  if (Klass* exact = out.exact_class(arguments[0])) return out.object_constant(mirror_of(*exact));
  Node* mirror = out.may_trap(out.append(Op::mirror, Type::ref, {out.class_of(arguments[0])}), TrapKind::mirror);
  mirror->non_null = true;
  return mirror;
}

// The collector may clear it between two loads.
Node* get_referent(GraphWriter& out, Arguments arguments) {
  return out.load(Width::ref, Alias::fresh, arguments[0], known<"java/lang/ref/Reference">().referent_offset);
}

template <Fence kind>
Node* fence(GraphWriter& out, Arguments) {
  return out.fence(kind), nullptr;
}

Node* nothing(GraphWriter&, Arguments) { return nullptr; }

Node* keep_reachable(GraphWriter& out, Arguments arguments) {
  out.append(Op::keep, Type::none, {arguments[0]});
  return nullptr;
}

using enum Type;
constexpr std::string_view math_class = "java/lang/Math", integer_class = "java/lang/Integer",
                           long_class = "java/lang/Long", unsafe_holder = "jdk/internal/misc/Unsafe";
constexpr Intrinsic intrinsics[] = {
    {math_class, "sqrt", "(D)D", as_operation<Op::sqrt, f64>},
    {"java/lang/StrictMath", "sqrt", "(D)D", as_operation<Op::sqrt, f64>},
    {math_class, "abs", "(D)D", as_operation<Op::abs, f64>},
    {math_class, "abs", "(F)F", as_operation<Op::abs, f32>},
    {math_class, "abs", "(I)I", integer_abs},
    {math_class, "abs", "(J)J", integer_abs},
    {math_class, "min", "(II)I", extreme<Relation::le>},
    {math_class, "min", "(JJ)J", extreme<Relation::le>},
    {math_class, "max", "(II)I", extreme<Relation::ge>},
    {math_class, "max", "(JJ)J", extreme<Relation::ge>},
    {math_class, "floor", "(D)D", rounded<Rounding::down>},
    {math_class, "ceil", "(D)D", rounded<Rounding::up>},
    {math_class, "rint", "(D)D", rounded<Rounding::nearest>},
    {math_class, "fma", "(DDD)D", as_operation<Op::fma, f64>},
    {math_class, "fma", "(FFF)F", as_operation<Op::fma, f32>},
    {math_class, "multiplyHigh", "(JJ)J", as_operation<Op::mul_high, i64>},
    {integer_class, "bitCount", "(I)I", as_operation<Op::bit_count, i32>},
    {integer_class, "numberOfLeadingZeros", "(I)I", as_operation<Op::leading_zeros, i32>},
    {integer_class, "numberOfTrailingZeros", "(I)I", as_operation<Op::trailing_zeros, i32>},
    {integer_class, "reverseBytes", "(I)I", as_operation<Op::reverse_bytes, i32>},
    {long_class, "bitCount", "(J)I", as_operation<Op::bit_count, i32>},
    {long_class, "numberOfLeadingZeros", "(J)I", as_operation<Op::leading_zeros, i32>},
    {long_class, "numberOfTrailingZeros", "(J)I", as_operation<Op::trailing_zeros, i32>},
    {long_class, "reverseBytes", "(J)J", as_operation<Op::reverse_bytes, i64>},
    {"java/lang/Float", "floatToRawIntBits", "(F)I", as_operation<Op::bit_cast, i32>},
    {"java/lang/Float", "intBitsToFloat", "(I)F", as_operation<Op::bit_cast, f32>},
    {"java/lang/Double", "doubleToRawLongBits", "(D)J", as_operation<Op::bit_cast, i64>},
    {"java/lang/Double", "longBitsToDouble", "(J)D", as_operation<Op::bit_cast, f64>},
    {"java/lang/Object", "getClass", "()Ljava/lang/Class;", get_class},
    {"java/lang/Object", "<init>", "()V", nothing},
    {"java/lang/ref/Reference", "reachabilityFence", "(Ljava/lang/Object;)V", keep_reachable},
    {"java/lang/ref/Reference", "get", "()Ljava/lang/Object;", get_referent},
    {unsafe_holder, "loadFence", "()V", fence<Fence::for_compiler>},
    {unsafe_holder, "storeFence", "()V", fence<Fence::for_compiler>},
    {unsafe_holder, "fullFence", "()V", fence<Fence::for_processor>},
};

// Unsafe.getInt(base, offset), putReferenceVolatile(base, offset, value) and the like.  No access moves across one, so
// only a volatile store needs a fence.
bool expand_unsafe_access(GraphWriter& out, const JavaMethod& callee, Arguments arguments, Node*& result) {
  const bool is_raw =
      (callee.flags & access::native) != 0 || callee.name.ends_with("Release") || callee.name.ends_with("Opaque");
  if (!is_raw || !callee.descriptor.starts_with("(Ljava/lang/Object;J")) return false;
  const Signature signature = callee.signature();
  if (callee.name.starts_with("get") && arguments.size() == 3 && signature.result() != ValueKind::boolean) {
    result = out.load(width_of(signature.result()), Alias::any, arguments[1], 0, arguments[2]);
    if (callee.name.ends_with("Volatile")) out.fence(Fence::for_compiler);
  } else if (callee.name.starts_with("put") && arguments.size() == 4) {
    out.store(width_of(signature.arguments()[3]), Alias::any, arguments[3], arguments[1], 0, arguments[2]);
    if (callee.name.ends_with("Volatile")) out.fence(Fence::for_processor);
  } else {
    return false;
  }
  return true;
}

}  // namespace

bool expand_intrinsic(GraphWriter& out, const JavaMethod& callee, Arguments arguments, Node*& result) {
  const std::string_view holder = callee.holder->name;
  if (callee.holder->origin != Klass::Origin::jdk) return false;
  if (holder == unsafe_holder && expand_unsafe_access(out, callee, arguments, result)) return true;
  for (const Intrinsic& intrinsic : intrinsics) {
    if (intrinsic.name != callee.name || intrinsic.holder != holder || intrinsic.descriptor != callee.descriptor)
      continue;
    result = intrinsic.expand(out, arguments);
    return true;
  }
  return false;
}

}  // namespace mda::jit::ir
