// The Emitter's arithmetic, conversions and comparisons.
#include <mda/jit/ir/simplify.h>
#include <mda/jit/x64/emitter.h>

#include <bit>

namespace mda::jit::x64 {

using namespace Xbyak::util;
using ir::Op;
using ir::Relation;
using ir::Type;

namespace {

bool is_immediate(const Node* value) {
  return value->is_constant() && !ir::is_float(value->type) && fits_int32(value->bits());
}
uint32_t immediate(const Node* value) { return static_cast<uint32_t>(value->bits()); }
RegSet just(Reg reg) { return reg == no_reg ? 0 : bit(reg); }

// imul takes three cycles, which would set the pace of a hash's loop.
void multiply_by(Assembler& a, const Xbyak::Reg32e& to, Reg from, int64_t factor) {
  const bool wide = to.isBit(64);
  if (factor == 3 || factor == 5 || factor == 9)
    return a.lea(to, a.ptr[gpr(from) + gpr(from) * static_cast<int>(factor - 1)]);
  const auto next = static_cast<uint64_t>(factor + 1);
  if (factor < 3 || !std::has_single_bit(next)) return a.imul(to, gpr(from, wide), static_cast<int>(factor));
  a.move(reg_rax, from);
  a.move(to.getIdx(), from);
  a.shl(to, std::countr_zero(next));
  a.sub(to, gpr(reg_rax, wide));
}

}  // namespace

// no_reg if an instruction can take the value from memory instead.
Reg Emitter::operand_register(const Node* value) {
  return value->is_constant() ? no_reg : registers_.use_or_frame(value);
}

template <class Emit>
void Emitter::with_operand(const Node* value, Reg reg, bool wide, Emit&& emit) {
  if (reg != no_reg && is_xmm(reg))
    emit(xmm(reg));
  else if (reg != no_reg)
    emit(gpr(reg, wide));
  else if (value->is_constant())
    a_.with_pooled(value->bits(), emit);
  else
    emit(a_.ptr[registers_.frame_address(value)]);
}

// Sets the flags for a guard, branch or select, and returns the one that means its condition holds.
Flag Emitter::emit_test(const Node& node) {
  constexpr Flag flag_of_relation[] = {Flag::e,  Flag::ne, Flag::l,  Flag::ge, Flag::g,
                                       Flag::le, Flag::b,  Flag::ae, Flag::a,  Flag::be};
  ir::Cond cond = node.as<ir::Cond>();
  const Node* left = node.in[0];
  const Node* right = node.in[1];
  if (ir::is_float(left->type)) return emit_float_test(cond, left, right);
  if (registers_.register_of(left) == no_reg && !right->is_constant()) {
    std::swap(left, right);
    cond = cond.swapped();
  }
  const bool wide = ir::is_wide(left->type);
  if (is_immediate(right) && !left->is_constant() && operand_register(left) == no_reg) {
    a_.cmp((wide ? a_.qword : a_.dword)[registers_.frame_address(left)], immediate(right));
    return flag_of_relation[static_cast<int>(cond.relation)];
  }
  const auto first = gpr(registers_.use(left), wide);
  if (right->is_constant(0))
    a_.test(first, first);
  else if (is_immediate(right))
    a_.cmp(first, immediate(right));
  else
    with_operand(right, operand_register(right), wide, [&](const Xbyak::Operand& second) { a_.cmp(first, second); });
  return flag_of_relation[static_cast<int>(cond.relation)];
}

// An unordered comparison sets the flags as "below and equal" does, so the operands' order picks the answer for NaN.
Flag Emitter::emit_float_test(ir::Cond cond, const Node* a, const Node* b) {
  const bool is_equality = cond.relation == Relation::eq || cond.relation == Relation::ne;
  const bool is_less = cond.relation == Relation::lt || cond.relation == Relation::le;
  if (!is_equality && is_less != cond.if_unordered) std::swap(a, b);
  const bool wide = a->type == Type::f64;
  const bool by_mask = is_equality && cond.if_unordered == (cond.relation == Relation::ne);
  const auto first = xmm(registers_.use(a));
  const Reg second_reg = by_mask ? registers_.use(b) : operand_register(b);
  with_operand(b, second_reg, wide, [&](const Xbyak::Operand& second) {
    if (by_mask)
      wide ? a_.vcmpeqsd(xmm15, first, second) : a_.vcmpeqss(xmm15, first, second);
    else
      wide ? a_.vucomisd(first, second) : a_.vucomiss(first, second);
  });
  if (by_mask) {
    a_.vmovd(eax, xmm15);
    a_.cmp(eax, static_cast<uint32_t>(-1));
  }
  if (is_equality) return cond.relation == Relation::eq ? Flag::e : Flag::ne;
  const bool strict = cond.relation == Relation::lt || cond.relation == Relation::gt;
  return cond.if_unordered ? (strict ? Flag::b : Flag::be) : (strict ? Flag::a : Flag::ae);
}

void Emitter::emit_integer_binary(const Node& node) {
  const Node* left = node.in[0];
  const Node* right = node.in[1];
  const bool commutes = ir::has_trait(node.op, ir::trait_commutative);
  const auto overwritable = [&](const Node* value) {
    return registers_.register_of(value) != no_reg && registers_.dies(value);
  };
  if (commutes && !overwritable(left) && overwritable(right)) std::swap(left, right);
  const bool wide = ir::is_wide(node.type);
  Reg first = registers_.use(left);
  Reg second = is_immediate(right) ? no_reg : operand_register(right);
  const Reg result = registers_.define(&node, first, commutes || first == second ? 0 : just(second));
  const auto to = gpr(result, wide);
  if (result == second) std::swap(first, second);

  if (node.op == Op::add && result != first && (is_immediate(right) || second != no_reg))
    return a_.lea(
        to, a_.ptr[second != no_reg ? gpr(first) + gpr(second) : gpr(first) + static_cast<size_t>(right->bits())]);
  if (node.op == Op::mul && is_immediate(right)) return multiply_by(a_, to, first, right->bits());
  if (node.op == Op::bit_and && right->is_constant(UINT32_MAX)) return a_.mov(gpr(result, false), gpr(first, false));
  if (node.op == Op::bit_and && (right->is_constant(UINT8_MAX) || right->is_constant(UINT16_MAX)))
    return a_.movzx(gpr(result, false), gpr(first).changeBit(right->bits() == UINT8_MAX ? 8 : 16));
  a_.move(result, first);
  const auto apply = [&](const auto& operand) {
    switch (node.op) {
      case Op::add: return a_.add(to, operand);
      case Op::sub: return a_.sub(to, operand);
      case Op::bit_and: return a_.and_(to, operand);
      case Op::bit_or: return a_.or_(to, operand);
      default: return a_.xor_(to, operand);
    }
  };
  if (is_immediate(right)) return apply(immediate(right));
  with_operand(right, second, wide,
               [&](const Xbyak::Operand& operand) { node.op == Op::mul ? a_.imul(to, operand) : apply(operand); });
}

void Emitter::emit_float_binary(const Node& node) {
  const bool wide = node.type == Type::f64;
  const Reg first = registers_.use(node.in[0]);
  const Reg second = operand_register(node.in[1]);
  const auto to = xmm(registers_.define(&node, first));
  with_operand(node.in[1], second, wide, [&, left = xmm(first)](const Xbyak::Operand& right) {
    switch (node.op) {
      case Op::add: return wide ? a_.vaddsd(to, left, right) : a_.vaddss(to, left, right);
      case Op::sub: return wide ? a_.vsubsd(to, left, right) : a_.vsubss(to, left, right);
      case Op::mul: return wide ? a_.vmulsd(to, left, right) : a_.vmulss(to, left, right);
      default: return wide ? a_.vdivsd(to, left, right) : a_.vdivss(to, left, right);
    }
  });
}

void Emitter::emit_shift(const Node& node) {
  const bool wide = ir::is_wide(node.type);
  const Reg value = registers_.use(node.in[0]);
  if (!node.in[1]->is_constant()) {
    const auto count = gpr(registers_.use(node.in[1]), wide);
    const auto to = gpr(registers_.define(&node, value), wide);
    const auto from = gpr(value, wide);
    return node.op == Op::shl   ? a_.shlx(to, from, count)
           : node.op == Op::sar ? a_.sarx(to, from, count)
                                : a_.shrx(to, from, count);
  }
  const int mask = wide ? 63 : 31;
  const int count = static_cast<int>(node.in[1]->bits()) & mask;
  const Reg result = registers_.define(&node, value);
  const auto to = gpr(result, wide);
  if (node.op == Op::rotate_left) return a_.rorx(to, gpr(value, wide), static_cast<uint8_t>(-count & mask));
  a_.move(result, value);
  node.op == Op::shl ? a_.shl(to, count) : node.op == Op::sar ? a_.sar(to, count) : a_.shr(to, count);
}

void Emitter::emit_division(const Node& node) {
  const bool wide = ir::is_wide(node.type);
  registers_.reserve(reg_rdx);
  const auto divisor = gpr(registers_.use(node.in[1]), wide);
  registers_.copy_to(reg_rax, node.in[0]);
  const auto divide = [&] {
    wide ? a_.cqo() : a_.cdq();
    a_.idiv(divisor);
  };
  if (node.op == Op::mul_high) {
    a_.imul(divisor);
  } else if (ir::range_of(node.in[1]).min >= 0) {
    divide();
  } else {
    // idiv faults on MIN_VALUE / -1, where Java wraps.
    a_.cmp(divisor, static_cast<uint32_t>(-1));
    const uint32_t usual = a_.skip(Flag::ne);
    node.op == Op::div ? a_.neg(gpr(reg_rax, wide)) : a_.xor_(edx, edx);
    const uint32_t done = a_.skip(Flag::always);
    a_.land(usual);
    divide();
    a_.land(done);
  }
  const Reg result = node.op == Op::div ? reg_rax : reg_rdx;
  a_.move(registers_.define(&node, reg_rdx), result);
}

void Emitter::emit_integer_unary(const Node& node) {
  const bool wide = ir::is_wide(node.in[0]->type);
  const Reg value = registers_.use(node.in[0]);
  const Reg result = registers_.define(&node, value);
  const auto from = gpr(value, wide), to = gpr(result, wide);
  switch (node.op) {
    case Op::bit_count: return a_.popcnt(to, from);
    case Op::leading_zeros: return a_.lzcnt(to, from);
    case Op::trailing_zeros: return a_.tzcnt(to, from);
    case Op::narrow:
      if (node.as<ir::Width>() == ir::Width::i8) return a_.movsx(to, from.cvt8());
      return node.as<ir::Width>() == ir::Width::i16 ? a_.movsx(to, from.cvt16()) : a_.movzx(to, from.cvt16());
    default: a_.move(result, value); return node.op == Op::neg ? a_.neg(to) : a_.bswap(to);
  }
}

void Emitter::emit_float_unary(const Node& node) {
  const bool wide = node.type == Type::f64;
  const Reg value = registers_.use(node.in[0]);
  const auto from = xmm(value), to = xmm(registers_.define(&node, value));
  if (node.op == Op::sqrt) return a_.vsqrtsd(to, from, from);
  if (node.op == Op::round) return a_.vroundsd(to, from, from, rounding_mode(node.as<ir::Rounding>()));
  a_.load_constant(reg_xmm15, node.type, wide ? INT64_MIN : INT32_MIN);
  node.op == Op::neg ? a_.vxorps(to, xmm15, from) : a_.vandnps(to, xmm15, from);
}

void Emitter::emit_fma(const Node& node) {
  const auto a = xmm(registers_.use(node.in[0])), b = xmm(registers_.use(node.in[1]));
  registers_.copy_to(reg_xmm15, node.in[2]);
  node.type == Type::f64 ? a_.vfmadd231sd(xmm15, a, b) : a_.vfmadd231ss(xmm15, a, b);
  a_.move(registers_.define(&node), reg_xmm15);
}

void Emitter::emit_conversion(const Node& node) {
  const Type source = node.in[0]->type;
  const Reg from = registers_.use(node.in[0]);
  const Reg to = registers_.define(&node, from);
  if (node.op == Op::bit_cast || (!is_xmm(from) && !is_xmm(to))) {
    if (node.op == Op::convert && node.type == Type::i64) return a_.movsxd(Xbyak::Reg64{to}, gpr(from, false));
    if (node.type != Type::i32) return a_.move(to, from);
    return is_xmm(from) ? a_.vmovd(Xbyak::Reg32{to}, xmm(from)) : a_.mov(gpr(to, false), gpr(from, false));
  }
  if (!is_xmm(to)) return emit_float_to_integer(node, from, to);
  if (is_xmm(from))
    return source == Type::f32 ? a_.vcvtss2sd(xmm(to), xmm(from), xmm(from))
                               : a_.vcvtsd2ss(xmm(to), xmm(from), xmm(from));
  a_.vxorps(xmm(to), xmm(to), xmm(to));  // or it would wait for the register's last value
  const auto integer = gpr(from, source == Type::i64);
  node.type == Type::f64 ? a_.vcvtsi2sd(xmm(to), xmm(to), integer) : a_.vcvtsi2ss(xmm(to), xmm(to), integer);
}

// The processor answers MIN_VALUE for NaN and for all that is out of range; Java wants 0, or the nearer limit.
void Emitter::emit_float_to_integer(const Node& node, Reg from, Reg to) {
  const bool from_double = node.in[0]->type == Type::f64;
  const auto result = gpr(to, node.type == Type::i64);
  const auto convert = [&](const auto& reg) {
    from_double ? a_.vcvttsd2si(reg, xmm(from)) : a_.vcvttss2si(reg, xmm(from));
  };
  node.type == Type::i64 ? convert(Xbyak::Reg64{to}) : convert(Xbyak::Reg32{to});
  a_.cmp(result, 1);
  const uint32_t in_range = a_.skip(Flag::no);
  a_.xor_(eax, eax);
  a_.vxorps(xmm15, xmm15, xmm15);
  from_double ? a_.vucomisd(xmm(from), xmm15) : a_.vucomiss(xmm(from), xmm15);
  a_.cmovp(result, gpr(reg_rax, node.type == Type::i64));
  const uint32_t not_positive = a_.skip(Flag::be);
  a_.not_(result);
  a_.land(not_positive);
  a_.land(in_range);
}

void Emitter::emit_three_way(const Node& node) {
  const Reg left = registers_.use(node.in[0]), right = registers_.use(node.in[1]);
  const auto to = gpr(registers_.define(&node), false);
  if (!is_xmm(left)) {
    const bool wide = ir::is_wide(node.in[0]->type);
    a_.cmp(gpr(left, wide), gpr(right, wide));
    a_.setg(to.cvt8());
    a_.setl(al);
  } else {
    // NaN reads as "below", so where it must give 1 the operands change places, and the answers too.
    const bool nan_is_less = node.as<ir::Unordered>() == ir::Unordered::less;
    const auto first = xmm(nan_is_less ? left : right), second = xmm(nan_is_less ? right : left);
    node.in[0]->type == Type::f64 ? a_.vucomisd(first, second) : a_.vucomiss(first, second);
    a_.seta(nan_is_less ? to.cvt8() : al);
    a_.setb(nan_is_less ? al : to.cvt8());
  }
  a_.sub(to.cvt8(), al);
  a_.movsx(to, to.cvt8());
}

// Nothing that the allocator emits changes the flags.
void Emitter::emit_select(const Node& node) {
  Flag flag = emit_test(node);
  const Node* chosen = node.in[2];
  const Node* otherwise = node.in[3];
  if (chosen->is_constant() || (registers_.dies(chosen) && !otherwise->is_constant() && !registers_.dies(otherwise))) {
    std::swap(chosen, otherwise);
    flag = !flag;
  }
  if ((chosen->is_constant(1) && otherwise->is_constant(0)) || (chosen->is_constant(0) && otherwise->is_constant(1))) {
    a_.set_al(chosen->bits() == 1 ? flag : !flag);
    return a_.movzx(gpr(registers_.define(&node), false), al);
  }
  Reg source = registers_.use(chosen);
  const Reg start = otherwise->is_constant() ? no_reg : registers_.use(otherwise);
  const Reg result = registers_.define(&node, start, start == no_reg ? bit(source) : 0);
  if (result == source)
    std::tie(source, flag) = std::pair{start, !flag};
  else if (start == no_reg)
    a_.load_constant(result, node.type, otherwise->bits());
  else
    a_.move(result, start);
  a_.conditional_move(flag, gpr(result), gpr(source));
}

}  // namespace mda::jit::x64
