// The Parser's dispatch, and the instructions that touch only locals, the operand stack and numbers.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/runtime/linker.h>

#include <mda/jit/runtime/routines/floating.h>
#include <bit>
#include <cmath>

namespace mda::jit::ir {
namespace {

constexpr Width element_widths[] = {Width::i32, Width::i64, Width::f32, Width::f64,
                                    Width::ref, Width::i8,  Width::u16, Width::i16};

Type operand_type(Opcode opcode) { return type_of_letter(stack_effect(opcode).pops[0]); }

float float_remainder(float a, float b) { return static_cast<float>(truncated_remainder(a, b)); }

}  // namespace

void Parser::parse(const Instruction& instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  const auto nth = [&](Opcode first) { return steps_from(first, opcode); };
  switch (opcode) {
    case nop: return;
    case aconst_null: return push(out_.null());
    case iconst_m1 ... iconst_5: return push(out_.int_constant(int64_t{nth(iconst_m1)} - 1));
    case lconst_0 ... lconst_1: return push(graph_.constant(Type::i64, nth(lconst_0)));
    case fconst_0 ... fconst_2:
      return push(graph_.constant(Type::f32, std::bit_cast<int32_t>(static_cast<float>(nth(fconst_0)))));
    case dconst_0 ... dconst_1:
      return push(graph_.constant(Type::f64, std::bit_cast<int64_t>(static_cast<double>(nth(dconst_0)))));
    case bipush: return push(out_.int_constant(instruction.s1()));
    case sipush: return push(out_.int_constant(instruction.s2()));
    case ldc ... ldc2_w: return parse_constant(instruction.pool_index(), opcode == ldc2_w);
    case iload ... aload_3:
    case istore ... astore_3:
    case iinc: return parse_local_access(instruction);
    case iaload ... saload: return parse_array_load(element_widths[nth(iaload)]);
    case iastore ... sastore: return parse_array_store(element_widths[nth(iastore)]);
    case Opcode::pop... swap: return parse_stack_shuffle(opcode);
    case iadd ... lxor: return parse_arithmetic(opcode);
    case i2l ... dcmpg: return parse_conversion(opcode);
    case ifeq ... jsr:
    case ifnull ... jsr_w: return parse_branch(instruction);
    case ret: return parse_subroutine_return(instruction);
    case tableswitch ... lookupswitch: return parse_switch(instruction);
    case ireturn ... areturn: return parse_return(operand_type(opcode));
    case return_: return parse_return(Type::none);
    case getstatic ... putfield: return parse_field(instruction);
    case invokevirtual ... invokedynamic: return parse_invoke(instruction);
    case new_ ... anewarray:
    case multianewarray: return parse_allocation(instruction);
    case wide: reject("wide before an instruction that it cannot widen");
    default: break;
  }
  Node* object = this->pop(Type::ref);
  if (opcode == checkcast || opcode == instanceof_) {
    Node* result = parse_type_check(opcode, object);
    if (out_.reachable()) push(result);
    return;
  }
  object = check_null(object);
  if (opcode == arraylength)
    push(out_.length_of(object));
  else if (opcode == athrow)
    parse_throw(object);
  else if (opcode == monitorenter)
    parse_monitor_enter(object);
  else
    parse_monitor_exit();
}

void Parser::push(Node* value) {
  if (depth_ + slot_count(value->type) > method_.code.max_stack) reject("operand stack overflow");
  stack()[depth_++] = value;
  if (slot_count(value->type) == 2) stack()[depth_++] = nullptr;
}

// The slots keep their values, for the frame state of a guard that follows.
Node* Parser::pop(Type type) {
  if (depth_ < slot_count(type)) reject("operand stack underflow");
  depth_ -= slot_count(type);
  Node* value = stack()[depth_];
  if (value == nullptr || value->type != type) reject("wrong kind of operand");
  return value;
}

Node* Parser::read_local(uint32_t slot, Type type) {
  Node* value = slots_[slot];
  if (value != nullptr && !map_->return_points().empty() && type != Type::i64)
    return out_.compute(Op::bit_cast, type, {value});
  if (value == nullptr || value->type != type) reject("wrong kind of local variable");
  return value;
}

void Parser::write_local(uint32_t slot, Node* value) {
  // A local may pass through one subroutine with a different type for each caller.
  if (!map_->return_points().empty()) {
    slots_[slot] = value->type == Type::i64 ? value : out_.compute(Op::bit_cast, Type::i64, {value});
    return;
  }
  if (slot > 0 && slots_[slot - 1] != nullptr && slot_count(slots_[slot - 1]->type) == 2) slots_[slot - 1] = nullptr;
  slots_[slot] = value;
  if (slot_count(value->type) == 2) slots_[slot + 1] = nullptr;
}

void Parser::parse_local_access(const Instruction& instruction) {
  const auto [slot, letter, reads, writes] = local_use(instruction);
  const Type type = type_of_letter(letter);
  if (!writes)
    push(read_local(slot, type));
  else if (!reads)
    write_local(slot, pop(type));
  else
    write_local(slot, out_.compute(Op::add, read_local(slot, type), out_.int_constant(instruction.increment())));
}

void Parser::parse_stack_shuffle(Opcode opcode) {
  const auto& [pops, pushes] = stack_effect(opcode);
  if (depth_ < pops.size()) reject("operand stack underflow");
  depth_ -= static_cast<uint32_t>(pops.size());
  if (depth_ + pushes.size() > method_.code.max_stack) reject("operand stack overflow");
  std::array<Node*, 4> popped{};
  std::copy_n(stack() + depth_, pops.size(), popped.begin());
  // The second slot of a long or double is null, and must stay right behind its first.
  bool splits_a_value = popped[0] == nullptr;
  for (size_t i = 0; i < pushes.size(); ++i) {
    Node* value = stack()[depth_++] = popped[static_cast<size_t>(pushes[i] - '0')];
    splits_a_value |= value == nullptr && (i == 0 || pushes[i - 1] != pushes[i] - 1);
  }
  if (splits_a_value) reject("half of a long or double on the operand stack");
}

void Parser::parse_arithmetic(Opcode opcode) {
  if (opcode >= Opcode::ishl) {
    constexpr Op bit_ops[] = {Op::shl, Op::sar, Op::shr, Op::bit_and, Op::bit_or, Op::bit_xor};
    const uint32_t form = steps_from(Opcode::ishl, opcode);
    const Type type = operand_type(opcode);
    Node* b = pop(opcode <= Opcode::lushr ? Type::i32 : type);
    return push(out_.compute(bit_ops[form / 2], pop(type), b));
  }
  constexpr Op arithmetic_ops[] = {Op::add, Op::sub, Op::mul, Op::div, Op::rem, Op::neg};
  const uint32_t form = steps_from(Opcode::iadd, opcode);
  const Op op = arithmetic_ops[form / 4];
  const Type type = operand_type(opcode);
  Node* b = pop(type);
  if (op == Op::neg) return push(out_.compute(op, type, {b}));
  Node* a = pop(type);
  if (op == Op::rem && is_float(type)) {
    Node* arguments[] = {a, b};
    const void* function = type == Type::f32 ? reinterpret_cast<const void*>(&float_remainder)
                                             : reinterpret_cast<const void*>(&truncated_remainder);
    return push(call(CallKind::pure, function, type, arguments));
  }
  if ((op == Op::div || op == Op::rem) && !is_float(type))
    check({{Relation::ne}, b, graph_.constant(type, 0)}, TrapKind::divide_by_zero, Guess::non_zero);
  push(out_.compute(op, a, b));
}

void Parser::parse_conversion(Opcode opcode) {
  if (opcode <= Opcode::d2f) {
    const auto& [from, to] = stack_effect(opcode);
    return push(out_.convert(type_of_letter(to[0]), pop(type_of_letter(from[0]))));
  }
  if (opcode <= Opcode::i2s)
    return push(out_.narrow(element_widths[5 + steps_from(Opcode::i2b, opcode)], pop(Type::i32)));
  const Type type = operand_type(opcode);
  Node* b = pop(type);
  const bool nan_is_greater = opcode == Opcode::fcmpg || opcode == Opcode::dcmpg;
  push(out_.compute(Op::compare, Type::i32, {pop(type), b}, nan_is_greater ? Unordered::greater : Unordered::less));
}

Node* Parser::narrow_to(ValueKind kind, Node* value) {
  if (kind == ValueKind::boolean) return out_.compute(Op::bit_and, value, out_.int_constant(1));
  return size_of(width_of(kind)) < 4 ? out_.narrow(width_of(kind), value) : value;
}

}  // namespace mda::jit::ir
