// The bytecode table: each JVM opcode's name, length and place in an MDO.
#pragma once

#include <mda/layout/records.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace mda {

// Why an instruction makes HotSpot reserve spare slots.
enum class Spare : uint8_t {
  none,
  traps,       // it can trap, and has no record to note that in
  speculates,  // C2 may speculate on a type here
};

// In opcode order: name, length (0 if it varies), record kind, spare slots. C++ keywords end in an underscore.
// clang-format off
#define MDA_OPCODES(X)                                                                                                \
  X(nop, 1, none, none) X(aconst_null, 1, none, none) X(iconst_m1, 1, none, none) X(iconst_0, 1, none, none)          \
  X(iconst_1, 1, none, none) X(iconst_2, 1, none, none) X(iconst_3, 1, none, none) X(iconst_4, 1, none, none)         \
  X(iconst_5, 1, none, none) X(lconst_0, 1, none, none) X(lconst_1, 1, none, none) X(fconst_0, 1, none, none)         \
  X(fconst_1, 1, none, none) X(fconst_2, 1, none, none) X(dconst_0, 1, none, none) X(dconst_1, 1, none, none)         \
  X(bipush, 2, none, none) X(sipush, 3, none, none) X(ldc, 2, none, traps) X(ldc_w, 3, none, traps)                   \
  X(ldc2_w, 3, none, traps) X(iload, 2, none, none) X(lload, 2, none, none) X(fload, 2, none, none)                   \
  X(dload, 2, none, none) X(aload, 2, none, none) X(iload_0, 1, none, none) X(iload_1, 1, none, none)                 \
  X(iload_2, 1, none, none) X(iload_3, 1, none, none) X(lload_0, 1, none, none) X(lload_1, 1, none, none)             \
  X(lload_2, 1, none, none) X(lload_3, 1, none, none) X(fload_0, 1, none, none) X(fload_1, 1, none, none)             \
  X(fload_2, 1, none, none) X(fload_3, 1, none, none) X(dload_0, 1, none, none) X(dload_1, 1, none, none)             \
  X(dload_2, 1, none, none) X(dload_3, 1, none, none) X(aload_0, 1, none, traps) X(aload_1, 1, none, none)            \
  X(aload_2, 1, none, none) X(aload_3, 1, none, none) X(iaload, 1, none, traps) X(laload, 1, none, traps)             \
  X(faload, 1, none, traps) X(daload, 1, none, traps) X(aaload, 1, none, traps) X(baload, 1, none, traps)             \
  X(caload, 1, none, traps) X(saload, 1, none, traps) X(istore, 2, none, none) X(lstore, 2, none, none)               \
  X(fstore, 2, none, none) X(dstore, 2, none, none) X(astore, 2, none, none) X(istore_0, 1, none, none)               \
  X(istore_1, 1, none, none) X(istore_2, 1, none, none) X(istore_3, 1, none, none) X(lstore_0, 1, none, none)         \
  X(lstore_1, 1, none, none) X(lstore_2, 1, none, none) X(lstore_3, 1, none, none) X(fstore_0, 1, none, none)         \
  X(fstore_1, 1, none, none) X(fstore_2, 1, none, none) X(fstore_3, 1, none, none) X(dstore_0, 1, none, none)         \
  X(dstore_1, 1, none, none) X(dstore_2, 1, none, none) X(dstore_3, 1, none, none) X(astore_0, 1, none, none)         \
  X(astore_1, 1, none, none) X(astore_2, 1, none, none) X(astore_3, 1, none, none) X(iastore, 1, none, traps)         \
  X(lastore, 1, none, traps) X(fastore, 1, none, traps) X(dastore, 1, none, traps)                                    \
  X(aastore, 1, type_check, speculates) X(bastore, 1, none, traps) X(castore, 1, none, traps)                         \
  X(sastore, 1, none, traps) X(pop, 1, none, none) X(pop2, 1, none, none) X(dup, 1, none, none)                       \
  X(dup_x1, 1, none, none) X(dup_x2, 1, none, none) X(dup2, 1, none, none) X(dup2_x1, 1, none, none)                  \
  X(dup2_x2, 1, none, none) X(swap, 1, none, none) X(iadd, 1, none, none) X(ladd, 1, none, none)                      \
  X(fadd, 1, none, none) X(dadd, 1, none, none) X(isub, 1, none, none) X(lsub, 1, none, none) X(fsub, 1, none, none)  \
  X(dsub, 1, none, none) X(imul, 1, none, none) X(lmul, 1, none, none) X(fmul, 1, none, none) X(dmul, 1, none, none)  \
  X(idiv, 1, none, traps) X(ldiv, 1, none, traps) X(fdiv, 1, none, none) X(ddiv, 1, none, none)                       \
  X(irem, 1, none, traps) X(lrem, 1, none, traps) X(frem, 1, none, none) X(drem, 1, none, none)                       \
  X(ineg, 1, none, none) X(lneg, 1, none, none) X(fneg, 1, none, none) X(dneg, 1, none, none) X(ishl, 1, none, none)  \
  X(lshl, 1, none, none) X(ishr, 1, none, none) X(lshr, 1, none, none) X(iushr, 1, none, none)                        \
  X(lushr, 1, none, none) X(iand, 1, none, none) X(land, 1, none, none) X(ior, 1, none, none) X(lor, 1, none, none)   \
  X(ixor, 1, none, none) X(lxor, 1, none, none) X(iinc, 3, none, none) X(i2l, 1, none, none) X(i2f, 1, none, none)    \
  X(i2d, 1, none, none) X(l2i, 1, none, none) X(l2f, 1, none, none) X(l2d, 1, none, none) X(f2i, 1, none, none)       \
  X(f2l, 1, none, none) X(f2d, 1, none, none) X(d2i, 1, none, none) X(d2l, 1, none, none) X(d2f, 1, none, none)       \
  X(i2b, 1, none, none) X(i2c, 1, none, none) X(i2s, 1, none, none) X(lcmp, 1, none, none) X(fcmpl, 1, none, none)    \
  X(fcmpg, 1, none, none) X(dcmpl, 1, none, none) X(dcmpg, 1, none, none) X(ifeq, 3, branch, none)                    \
  X(ifne, 3, branch, none) X(iflt, 3, branch, none) X(ifge, 3, branch, none) X(ifgt, 3, branch, none)                 \
  X(ifle, 3, branch, none) X(if_icmpeq, 3, branch, none) X(if_icmpne, 3, branch, none) X(if_icmplt, 3, branch, none)  \
  X(if_icmpge, 3, branch, none) X(if_icmpgt, 3, branch, none) X(if_icmple, 3, branch, none)                           \
  X(if_acmpeq, 3, branch, speculates) X(if_acmpne, 3, branch, speculates) X(goto_, 3, jump, none)                     \
  X(jsr, 3, jump, none) X(ret, 2, ret, none) X(tableswitch, 0, multi_branch, none)                                    \
  X(lookupswitch, 0, multi_branch, none) X(ireturn, 1, none, traps) X(lreturn, 1, none, traps)                        \
  X(freturn, 1, none, traps) X(dreturn, 1, none, traps) X(areturn, 1, none, traps) X(return_, 1, none, traps)         \
  X(getstatic, 3, none, traps) X(putstatic, 3, none, traps) X(getfield, 3, none, traps) X(putfield, 3, none, traps)   \
  X(invokevirtual, 3, virtual_call, speculates) X(invokespecial, 3, counter, none)                                    \
  X(invokestatic, 3, counter, speculates) X(invokeinterface, 5, virtual_call, speculates)                             \
  X(invokedynamic, 5, counter, none) X(new_, 3, none, traps) X(newarray, 2, none, traps)                              \
  X(anewarray, 3, none, traps) X(arraylength, 1, none, traps) X(athrow, 1, none, traps)                               \
  X(checkcast, 3, type_check, speculates) X(instanceof, 3, type_check, speculates) X(monitorenter, 1, none, traps)    \
  X(monitorexit, 1, none, traps) X(wide, 0, none, none) X(multianewarray, 4, none, traps)                             \
  X(ifnull, 3, branch, speculates) X(ifnonnull, 3, branch, speculates) X(goto_w, 5, jump, none)                       \
  X(jsr_w, 5, jump, none)
// clang-format on

enum class Opcode : uint8_t {
#define MDA_OPCODE_NAME(name, length, record, spare) name,
  MDA_OPCODES(MDA_OPCODE_NAME)
#undef MDA_OPCODE_NAME
};
inline constexpr size_t opcode_count = 202;
static_assert(static_cast<size_t>(Opcode::jsr_w) + 1 == opcode_count && static_cast<int>(Opcode::goto_) == 167);

struct OpcodeInfo {
  uint8_t length = 0;  // 0 for the switches, `wide`, and bytes that are no opcode
  Kind record = Kind::none;
  Spare spare = Spare::none;
};
inline constexpr std::array<OpcodeInfo, 256> opcode_table = {{
#define MDA_OPCODE_INFO(name, length, record, spare) {length, Kind::record, Spare::spare},
    MDA_OPCODES(MDA_OPCODE_INFO)
#undef MDA_OPCODE_INFO
}};

constexpr const OpcodeInfo& opcode_info(Opcode opcode) { return opcode_table[static_cast<uint8_t>(opcode)]; }
// Its operand is a local's index, which `wide` can stretch.
constexpr bool names_a_local(Opcode opcode) {
  return (opcode >= Opcode::iload && opcode <= Opcode::aload) ||
         (opcode >= Opcode::istore && opcode <= Opcode::astore) || opcode == Opcode::iinc || opcode == Opcode::ret;
}
std::string_view name(Opcode opcode);  // as javap prints it

}  // namespace mda
