// The bytecode table: each JVM opcode's length, operand, stack effect, flow and place in an MDO.
#pragma once

#include <mda/layout/records.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace mda {

// What an instruction's first operand is. From `constant` on, it is an index into the constant pool.
// clang-format off
enum class Operand : uint8_t {
  none, immediate, target, cases,
  local, local_0, local_1, local_2, local_3,  // the numbered ones are part of the opcode
  constant, field, method, call_site, class_
};
// clang-format on

// Where control goes from an instruction, exceptions aside.
enum class Flow : uint8_t { next, branch, jump, jsr, switch_, ret, return_, throw_ };

// Why an instruction makes HotSpot reserve spare slots.
enum class Spare : uint8_t {
  none,
  traps,       // it can trap, and has no record to note that in
  speculates,  // C2 may speculate on a type here
};

// In opcode order: name, length (0 if it varies), operand, what it pops and pushes (see StackEffect), flow, record
// kind, spare slots. C++ keywords end in an underscore.
// clang-format off
#define MDA_OPCODES(X)                                                                   \
  X(nop,             1, none,      "",     "",       next,    none,         none)        \
  X(aconst_null,     1, none,      "",     "A",      next,    none,         none)        \
  X(iconst_m1,       1, none,      "",     "I",      next,    none,         none)        \
  X(iconst_0,        1, none,      "",     "I",      next,    none,         none)        \
  X(iconst_1,        1, none,      "",     "I",      next,    none,         none)        \
  X(iconst_2,        1, none,      "",     "I",      next,    none,         none)        \
  X(iconst_3,        1, none,      "",     "I",      next,    none,         none)        \
  X(iconst_4,        1, none,      "",     "I",      next,    none,         none)        \
  X(iconst_5,        1, none,      "",     "I",      next,    none,         none)        \
  X(lconst_0,        1, none,      "",     "J",      next,    none,         none)        \
  X(lconst_1,        1, none,      "",     "J",      next,    none,         none)        \
  X(fconst_0,        1, none,      "",     "F",      next,    none,         none)        \
  X(fconst_1,        1, none,      "",     "F",      next,    none,         none)        \
  X(fconst_2,        1, none,      "",     "F",      next,    none,         none)        \
  X(dconst_0,        1, none,      "",     "D",      next,    none,         none)        \
  X(dconst_1,        1, none,      "",     "D",      next,    none,         none)        \
  X(bipush,          2, immediate, "",     "I",      next,    none,         none)        \
  X(sipush,          3, immediate, "",     "I",      next,    none,         none)        \
  X(ldc,             2, constant,  "",     "*",      next,    none,         traps)       \
  X(ldc_w,           3, constant,  "",     "*",      next,    none,         traps)       \
  X(ldc2_w,          3, constant,  "",     "*",      next,    none,         traps)       \
  X(iload,           2, local,     "",     "I",      next,    none,         none)        \
  X(lload,           2, local,     "",     "J",      next,    none,         none)        \
  X(fload,           2, local,     "",     "F",      next,    none,         none)        \
  X(dload,           2, local,     "",     "D",      next,    none,         none)        \
  X(aload,           2, local,     "",     "A",      next,    none,         none)        \
  X(iload_0,         1, local_0,   "",     "I",      next,    none,         none)        \
  X(iload_1,         1, local_1,   "",     "I",      next,    none,         none)        \
  X(iload_2,         1, local_2,   "",     "I",      next,    none,         none)        \
  X(iload_3,         1, local_3,   "",     "I",      next,    none,         none)        \
  X(lload_0,         1, local_0,   "",     "J",      next,    none,         none)        \
  X(lload_1,         1, local_1,   "",     "J",      next,    none,         none)        \
  X(lload_2,         1, local_2,   "",     "J",      next,    none,         none)        \
  X(lload_3,         1, local_3,   "",     "J",      next,    none,         none)        \
  X(fload_0,         1, local_0,   "",     "F",      next,    none,         none)        \
  X(fload_1,         1, local_1,   "",     "F",      next,    none,         none)        \
  X(fload_2,         1, local_2,   "",     "F",      next,    none,         none)        \
  X(fload_3,         1, local_3,   "",     "F",      next,    none,         none)        \
  X(dload_0,         1, local_0,   "",     "D",      next,    none,         none)        \
  X(dload_1,         1, local_1,   "",     "D",      next,    none,         none)        \
  X(dload_2,         1, local_2,   "",     "D",      next,    none,         none)        \
  X(dload_3,         1, local_3,   "",     "D",      next,    none,         none)        \
  X(aload_0,         1, local_0,   "",     "A",      next,    none,         traps)       \
  X(aload_1,         1, local_1,   "",     "A",      next,    none,         none)        \
  X(aload_2,         1, local_2,   "",     "A",      next,    none,         none)        \
  X(aload_3,         1, local_3,   "",     "A",      next,    none,         none)        \
  X(iaload,          1, none,      "AI",   "I",      next,    none,         traps)       \
  X(laload,          1, none,      "AI",   "J",      next,    none,         traps)       \
  X(faload,          1, none,      "AI",   "F",      next,    none,         traps)       \
  X(daload,          1, none,      "AI",   "D",      next,    none,         traps)       \
  X(aaload,          1, none,      "AI",   "A",      next,    none,         traps)       \
  X(baload,          1, none,      "AI",   "I",      next,    none,         traps)       \
  X(caload,          1, none,      "AI",   "I",      next,    none,         traps)       \
  X(saload,          1, none,      "AI",   "I",      next,    none,         traps)       \
  X(istore,          2, local,     "I",    "",       next,    none,         none)        \
  X(lstore,          2, local,     "J",    "",       next,    none,         none)        \
  X(fstore,          2, local,     "F",    "",       next,    none,         none)        \
  X(dstore,          2, local,     "D",    "",       next,    none,         none)        \
  X(astore,          2, local,     "A",    "",       next,    none,         none)        \
  X(istore_0,        1, local_0,   "I",    "",       next,    none,         none)        \
  X(istore_1,        1, local_1,   "I",    "",       next,    none,         none)        \
  X(istore_2,        1, local_2,   "I",    "",       next,    none,         none)        \
  X(istore_3,        1, local_3,   "I",    "",       next,    none,         none)        \
  X(lstore_0,        1, local_0,   "J",    "",       next,    none,         none)        \
  X(lstore_1,        1, local_1,   "J",    "",       next,    none,         none)        \
  X(lstore_2,        1, local_2,   "J",    "",       next,    none,         none)        \
  X(lstore_3,        1, local_3,   "J",    "",       next,    none,         none)        \
  X(fstore_0,        1, local_0,   "F",    "",       next,    none,         none)        \
  X(fstore_1,        1, local_1,   "F",    "",       next,    none,         none)        \
  X(fstore_2,        1, local_2,   "F",    "",       next,    none,         none)        \
  X(fstore_3,        1, local_3,   "F",    "",       next,    none,         none)        \
  X(dstore_0,        1, local_0,   "D",    "",       next,    none,         none)        \
  X(dstore_1,        1, local_1,   "D",    "",       next,    none,         none)        \
  X(dstore_2,        1, local_2,   "D",    "",       next,    none,         none)        \
  X(dstore_3,        1, local_3,   "D",    "",       next,    none,         none)        \
  X(astore_0,        1, local_0,   "A",    "",       next,    none,         none)        \
  X(astore_1,        1, local_1,   "A",    "",       next,    none,         none)        \
  X(astore_2,        1, local_2,   "A",    "",       next,    none,         none)        \
  X(astore_3,        1, local_3,   "A",    "",       next,    none,         none)        \
  X(iastore,         1, none,      "AII",  "",       next,    none,         traps)       \
  X(lastore,         1, none,      "AIJ",  "",       next,    none,         traps)       \
  X(fastore,         1, none,      "AIF",  "",       next,    none,         traps)       \
  X(dastore,         1, none,      "AID",  "",       next,    none,         traps)       \
  X(aastore,         1, none,      "AIA",  "",       next,    type_check,   speculates)  \
  X(bastore,         1, none,      "AII",  "",       next,    none,         traps)       \
  X(castore,         1, none,      "AII",  "",       next,    none,         traps)       \
  X(sastore,         1, none,      "AII",  "",       next,    none,         traps)       \
  X(pop,             1, none,      "0",    "",       next,    none,         none)        \
  X(pop2,            1, none,      "01",   "",       next,    none,         none)        \
  X(dup,             1, none,      "0",    "00",     next,    none,         none)        \
  X(dup_x1,          1, none,      "01",   "101",    next,    none,         none)        \
  X(dup_x2,          1, none,      "012",  "2012",   next,    none,         none)        \
  X(dup2,            1, none,      "01",   "0101",   next,    none,         none)        \
  X(dup2_x1,         1, none,      "012",  "12012",  next,    none,         none)        \
  X(dup2_x2,         1, none,      "0123", "230123", next,    none,         none)        \
  X(swap,            1, none,      "01",   "10",     next,    none,         none)        \
  X(iadd,            1, none,      "II",   "I",      next,    none,         none)        \
  X(ladd,            1, none,      "JJ",   "J",      next,    none,         none)        \
  X(fadd,            1, none,      "FF",   "F",      next,    none,         none)        \
  X(dadd,            1, none,      "DD",   "D",      next,    none,         none)        \
  X(isub,            1, none,      "II",   "I",      next,    none,         none)        \
  X(lsub,            1, none,      "JJ",   "J",      next,    none,         none)        \
  X(fsub,            1, none,      "FF",   "F",      next,    none,         none)        \
  X(dsub,            1, none,      "DD",   "D",      next,    none,         none)        \
  X(imul,            1, none,      "II",   "I",      next,    none,         none)        \
  X(lmul,            1, none,      "JJ",   "J",      next,    none,         none)        \
  X(fmul,            1, none,      "FF",   "F",      next,    none,         none)        \
  X(dmul,            1, none,      "DD",   "D",      next,    none,         none)        \
  X(idiv,            1, none,      "II",   "I",      next,    none,         traps)       \
  X(ldiv,            1, none,      "JJ",   "J",      next,    none,         traps)       \
  X(fdiv,            1, none,      "FF",   "F",      next,    none,         none)        \
  X(ddiv,            1, none,      "DD",   "D",      next,    none,         none)        \
  X(irem,            1, none,      "II",   "I",      next,    none,         traps)       \
  X(lrem,            1, none,      "JJ",   "J",      next,    none,         traps)       \
  X(frem,            1, none,      "FF",   "F",      next,    none,         none)        \
  X(drem,            1, none,      "DD",   "D",      next,    none,         none)        \
  X(ineg,            1, none,      "I",    "I",      next,    none,         none)        \
  X(lneg,            1, none,      "J",    "J",      next,    none,         none)        \
  X(fneg,            1, none,      "F",    "F",      next,    none,         none)        \
  X(dneg,            1, none,      "D",    "D",      next,    none,         none)        \
  X(ishl,            1, none,      "II",   "I",      next,    none,         none)        \
  X(lshl,            1, none,      "JI",   "J",      next,    none,         none)        \
  X(ishr,            1, none,      "II",   "I",      next,    none,         none)        \
  X(lshr,            1, none,      "JI",   "J",      next,    none,         none)        \
  X(iushr,           1, none,      "II",   "I",      next,    none,         none)        \
  X(lushr,           1, none,      "JI",   "J",      next,    none,         none)        \
  X(iand,            1, none,      "II",   "I",      next,    none,         none)        \
  X(land,            1, none,      "JJ",   "J",      next,    none,         none)        \
  X(ior,             1, none,      "II",   "I",      next,    none,         none)        \
  X(lor,             1, none,      "JJ",   "J",      next,    none,         none)        \
  X(ixor,            1, none,      "II",   "I",      next,    none,         none)        \
  X(lxor,            1, none,      "JJ",   "J",      next,    none,         none)        \
  X(iinc,            3, local,     "",     "",       next,    none,         none)        \
  X(i2l,             1, none,      "I",    "J",      next,    none,         none)        \
  X(i2f,             1, none,      "I",    "F",      next,    none,         none)        \
  X(i2d,             1, none,      "I",    "D",      next,    none,         none)        \
  X(l2i,             1, none,      "J",    "I",      next,    none,         none)        \
  X(l2f,             1, none,      "J",    "F",      next,    none,         none)        \
  X(l2d,             1, none,      "J",    "D",      next,    none,         none)        \
  X(f2i,             1, none,      "F",    "I",      next,    none,         none)        \
  X(f2l,             1, none,      "F",    "J",      next,    none,         none)        \
  X(f2d,             1, none,      "F",    "D",      next,    none,         none)        \
  X(d2i,             1, none,      "D",    "I",      next,    none,         none)        \
  X(d2l,             1, none,      "D",    "J",      next,    none,         none)        \
  X(d2f,             1, none,      "D",    "F",      next,    none,         none)        \
  X(i2b,             1, none,      "I",    "I",      next,    none,         none)        \
  X(i2c,             1, none,      "I",    "I",      next,    none,         none)        \
  X(i2s,             1, none,      "I",    "I",      next,    none,         none)        \
  X(lcmp,            1, none,      "JJ",   "I",      next,    none,         none)        \
  X(fcmpl,           1, none,      "FF",   "I",      next,    none,         none)        \
  X(fcmpg,           1, none,      "FF",   "I",      next,    none,         none)        \
  X(dcmpl,           1, none,      "DD",   "I",      next,    none,         none)        \
  X(dcmpg,           1, none,      "DD",   "I",      next,    none,         none)        \
  X(ifeq,            3, target,    "I",    "",       branch,  branch,       none)        \
  X(ifne,            3, target,    "I",    "",       branch,  branch,       none)        \
  X(iflt,            3, target,    "I",    "",       branch,  branch,       none)        \
  X(ifge,            3, target,    "I",    "",       branch,  branch,       none)        \
  X(ifgt,            3, target,    "I",    "",       branch,  branch,       none)        \
  X(ifle,            3, target,    "I",    "",       branch,  branch,       none)        \
  X(if_icmpeq,       3, target,    "II",   "",       branch,  branch,       none)        \
  X(if_icmpne,       3, target,    "II",   "",       branch,  branch,       none)        \
  X(if_icmplt,       3, target,    "II",   "",       branch,  branch,       none)        \
  X(if_icmpge,       3, target,    "II",   "",       branch,  branch,       none)        \
  X(if_icmpgt,       3, target,    "II",   "",       branch,  branch,       none)        \
  X(if_icmple,       3, target,    "II",   "",       branch,  branch,       none)        \
  X(if_acmpeq,       3, target,    "AA",   "",       branch,  branch,       speculates)  \
  X(if_acmpne,       3, target,    "AA",   "",       branch,  branch,       speculates)  \
  X(goto_,           3, target,    "",     "",       jump,    jump,         none)        \
  X(jsr,             3, target,    "",     "R",      jsr,     jump,         none)        \
  X(ret,             2, local,     "",     "",       ret,     ret,          none)        \
  X(tableswitch,     0, cases,     "I",    "",       switch_, multi_branch, none)        \
  X(lookupswitch,    0, cases,     "I",    "",       switch_, multi_branch, none)        \
  X(ireturn,         1, none,      "I",    "",       return_, none,         traps)       \
  X(lreturn,         1, none,      "J",    "",       return_, none,         traps)       \
  X(freturn,         1, none,      "F",    "",       return_, none,         traps)       \
  X(dreturn,         1, none,      "D",    "",       return_, none,         traps)       \
  X(areturn,         1, none,      "A",    "",       return_, none,         traps)       \
  X(return_,         1, none,      "",     "",       return_, none,         traps)       \
  X(getstatic,       3, field,     "",     "*",      next,    none,         traps)       \
  X(putstatic,       3, field,     "*",    "",       next,    none,         traps)       \
  X(getfield,        3, field,     "A",    "*",      next,    none,         traps)       \
  X(putfield,        3, field,     "A*",   "",       next,    none,         traps)       \
  X(invokevirtual,   3, method,    "A*",   "*",      next,    virtual_call, speculates)  \
  X(invokespecial,   3, method,    "A*",   "*",      next,    counter,      none)        \
  X(invokestatic,    3, method,    "*",    "*",      next,    counter,      speculates)  \
  X(invokeinterface, 5, method,    "A*",   "*",      next,    virtual_call, speculates)  \
  X(invokedynamic,   5, call_site, "*",    "*",      next,    counter,      none)        \
  X(new_,            3, class_,    "",     "A",      next,    none,         traps)       \
  X(newarray,        2, immediate, "I",    "A",      next,    none,         traps)       \
  X(anewarray,       3, class_,    "I",    "A",      next,    none,         traps)       \
  X(arraylength,     1, none,      "A",    "I",      next,    none,         traps)       \
  X(athrow,          1, none,      "A",    "",       throw_,  none,         traps)       \
  X(checkcast,       3, class_,    "A",    "A",      next,    type_check,   speculates)  \
  X(instanceof_,     3, class_,    "A",    "I",      next,    type_check,   speculates)  \
  X(monitorenter,    1, none,      "A",    "",       next,    none,         traps)       \
  X(monitorexit,     1, none,      "A",    "",       next,    none,         traps)       \
  X(wide,            0, none,      "",     "",       next,    none,         none)        \
  X(multianewarray,  4, class_,    "*",    "A",      next,    none,         traps)       \
  X(ifnull,          3, target,    "A",    "",       branch,  branch,       speculates)  \
  X(ifnonnull,       3, target,    "A",    "",       branch,  branch,       speculates)  \
  X(goto_w,          5, target,    "",     "",       jump,    jump,         none)        \
  X(jsr_w,           5, target,    "",     "R",      jsr,     jump,         none)
// clang-format on

enum class Opcode : uint8_t {
#define MDA_OPCODE_NAME(name, ...) name,
  MDA_OPCODES(MDA_OPCODE_NAME)
#undef MDA_OPCODE_NAME
};
inline constexpr size_t opcode_count = 202;
static_assert(static_cast<size_t>(Opcode::jsr_w) + 1 == opcode_count && static_cast<int>(Opcode::goto_) == 167);

struct alignas(8) OpcodeInfo {
  uint8_t length = 0;  // 0 for the switches, `wide`, and bytes that are no opcode
  Operand operand = Operand::none;
  Flow flow = Flow::next;
  Kind record = Kind::none;
  Spare spare = Spare::none;
};
inline constexpr std::array<OpcodeInfo, 256> opcode_table = {{
#define MDA_OPCODE_INFO(name, length, operand, pops, pushes, flow, record, spare) \
  {length, Operand::operand, Flow::flow, Kind::record, Spare::spare},
    MDA_OPCODES(MDA_OPCODE_INFO)
#undef MDA_OPCODE_INFO
}};
constexpr const OpcodeInfo& opcode_info(Opcode opcode) { return opcode_table[static_cast<uint8_t>(opcode)]; }

// One letter for each value, the deepest first: I, J, F, D, A for a reference, and R for a return address, which astore
// also takes. A * stands for the values that the operand decides. From pop to swap, digits number the popped slots.
struct StackEffect {
  std::string_view pops, pushes;

  constexpr bool is_shuffle() const { return pops.starts_with('0'); }
  // Neither counts what a * stands for.
  constexpr uint32_t popped_slots() const { return slots_of(pops); }
  constexpr uint32_t pushed_slots() const { return slots_of(pushes); }

  static constexpr uint32_t slots_of(std::string_view values) {
    uint32_t slots = 0;
    for (const char value : values) slots += value == 'J' || value == 'D' ? 2 : value != '*';
    return slots;
  }
};
inline constexpr StackEffect stack_effects[opcode_count] = {
#define MDA_OPCODE_EFFECT(name, length, operand, pops, pushes, ...) {pops, pushes},
    MDA_OPCODES(MDA_OPCODE_EFFECT)
#undef MDA_OPCODE_EFFECT
};
constexpr const StackEffect& stack_effect(Opcode opcode) { return stack_effects[static_cast<uint8_t>(opcode)]; }

constexpr bool has_pool_operand(Opcode opcode) { return opcode_info(opcode).operand >= Operand::constant; }
// Its operand is a local's index, which `wide` can stretch.
constexpr bool names_a_local(Opcode opcode) { return opcode_info(opcode).operand == Operand::local; }
// A jsr does not: it is a ret that leads to the instruction after it.
constexpr bool falls_through(Opcode opcode) { return opcode_info(opcode).flow <= Flow::branch; }

// For the runs of opcodes that differ only in a type or a number, such as iaload to saload.
constexpr bool is_between(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }
constexpr uint32_t steps_from(Opcode first, Opcode opcode) {
  return static_cast<uint32_t>(opcode) - static_cast<uint32_t>(first);
}

std::string_view name(Opcode opcode);  // as javap prints it

}  // namespace mda
