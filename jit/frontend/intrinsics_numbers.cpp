// The intrinsics of Math and the boxes.
#include <mda/jit/frontend/intrinsic_tables.h>
#include <mda/jit/runtime/routines/floating.h>

#include <bit>

namespace mda::jit::ir {
namespace {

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

// A test of its result is then one branch, which may become a select.
Node* three_way(GraphWriter& out, Arguments arguments) {
  return out.compute(Op::compare, Type::i32, {arguments[0], arguments[1]}, Unordered::less);
}

Node* power(GraphWriter& out, Arguments arguments) {
  if (arguments[1]->is_constant(std::bit_cast<int64_t>(2.0))) return out.compute(Op::mul, arguments[0], arguments[0]);
  return call_purely(out, reinterpret_cast<const void*>(&java_power), Type::f64, arguments);
}

constexpr Intrinsic of_math[] = {
    {"sqrt", "(D)D", as_operation<Op::sqrt, Type::f64>},
    {"abs", "(D)D", as_operation<Op::abs, Type::f64>},
    {"abs", "(F)F", as_operation<Op::abs, Type::f32>},
    {"abs", "(I)I", integer_abs},
    {"abs", "(J)J", integer_abs},
    {"min", "(II)I", extreme<Relation::le>},
    {"min", "(JJ)J", extreme<Relation::le>},
    {"min", "(FF)F", as_operation<Op::float_min, Type::f32>},
    {"min", "(DD)D", as_operation<Op::float_min, Type::f64>},
    {"max", "(II)I", extreme<Relation::ge>},
    {"max", "(JJ)J", extreme<Relation::ge>},
    {"max", "(FF)F", as_operation<Op::float_max, Type::f32>},
    {"max", "(DD)D", as_operation<Op::float_max, Type::f64>},
    {"floor", "(D)D", rounded<Rounding::down>},
    {"ceil", "(D)D", rounded<Rounding::up>},
    {"rint", "(D)D", rounded<Rounding::nearest>},
    {"fma", "(DDD)D", as_operation<Op::fma, Type::f64>},
    {"fma", "(FFF)F", as_operation<Op::fma, Type::f32>},
    {"multiplyHigh", "(JJ)J", as_operation<Op::mul_high, Type::i64>},
    {"sin", "(D)D", as_pure_call},
    {"cos", "(D)D", as_pure_call},
    {"tan", "(D)D", as_pure_call},
    {"exp", "(D)D", as_pure_call},
    {"log", "(D)D", as_pure_call},
    {"log10", "(D)D", as_pure_call},
    {"pow", "(DD)D", power},
};
constexpr Intrinsic of_strict_math[] = {{"sqrt", "(D)D", as_operation<Op::sqrt, Type::f64>}};
constexpr Intrinsic of_integer[] = {
    {"compare", "(II)I", three_way, true},
    {"bitCount", "(I)I", as_operation<Op::bit_count, Type::i32>},
    {"numberOfLeadingZeros", "(I)I", as_operation<Op::leading_zeros, Type::i32>},
    {"numberOfTrailingZeros", "(I)I", as_operation<Op::trailing_zeros, Type::i32>},
    {"reverseBytes", "(I)I", as_operation<Op::reverse_bytes, Type::i32>},
};
constexpr Intrinsic of_long[] = {
    {"compare", "(JJ)I", three_way, true},
    {"bitCount", "(J)I", as_operation<Op::bit_count, Type::i32>},
    {"numberOfLeadingZeros", "(J)I", as_operation<Op::leading_zeros, Type::i32>},
    {"numberOfTrailingZeros", "(J)I", as_operation<Op::trailing_zeros, Type::i32>},
    {"reverseBytes", "(J)J", as_operation<Op::reverse_bytes, Type::i64>},
};
constexpr Intrinsic of_float[] = {
    {"floatToRawIntBits", "(F)I", as_operation<Op::bit_cast, Type::i32>},
    {"intBitsToFloat", "(I)F", as_operation<Op::bit_cast, Type::f32>},
};
constexpr Intrinsic of_double[] = {
    {"doubleToRawLongBits", "(D)J", as_operation<Op::bit_cast, Type::i64>},
    {"longBitsToDouble", "(J)D", as_operation<Op::bit_cast, Type::f64>},
};

}  // namespace

std::span<const IntrinsicTable> number_intrinsics() {
  static constexpr IntrinsicTable tables[] = {
      {"java/lang/Math", of_math},       {"java/lang/StrictMath", of_strict_math},
      {"java/lang/Integer", of_integer}, {"java/lang/Long", of_long},
      {"java/lang/Float", of_float},     {"java/lang/Double", of_double},
  };
  return tables;
}

}  // namespace mda::jit::ir
