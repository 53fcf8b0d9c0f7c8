// The registers, and the calling convention. Java methods pass arguments as SysV C functions do, take their JavaMethod
// in rax, and preserve no register.
#pragma once

#include <mda/jit/ir/ops.h>

#include <cstdint>

namespace mda::jit::x64 {

using Reg = int;  // 0 to 15 are the general registers, in encoding order; 16 to 31 are xmm0 to xmm15
using RegSet = uint32_t;

inline constexpr Reg no_reg = -1;
inline constexpr Reg reg_rax = 0, reg_rdx = 2, reg_rsp = 4, reg_rsi = 6, reg_rdi = 7, reg_xmm0 = 16, reg_xmm15 = 31;
inline constexpr int reg_count = 32;

constexpr RegSet bit(Reg reg) { return RegSet{1} << reg; }
constexpr bool is_xmm(Reg reg) { return reg >= reg_xmm0; }

// rax and xmm15 are scratch: they never hold a value from one node to the next.
constexpr RegSet allocatable(ir::Type type) {
  return ir::is_float(type) ? 0xffff0000 & ~bit(reg_xmm15) : 0xffff & ~bit(reg_rax) & ~bit(reg_rsp);
}

// Hands out the places of a call's arguments, in order.
class ArgumentPlaces {
 public:
  // A register, or no_reg for the next word of the stack.
  Reg next(ir::Type type) {
    constexpr Reg general_registers[] = {7, 6, 2, 1, 8, 9};
    if (ir::is_float(type) && floats_ < 8) return static_cast<Reg>(reg_xmm0 + floats_++);
    if (!ir::is_float(type) && integers_ < 6) return general_registers[integers_++];
    ++stack_words_;
    return no_reg;
  }
  uint32_t stack_words() const { return stack_words_; }

 private:
  uint32_t integers_ = 0, floats_ = 0, stack_words_ = 0;
};

// Every register as a stub saved it on the way into the VM.
struct SavedRegisters {
  uint64_t values[reg_count];

  // Points at the return address that names the site.
  uint64_t* stack() const { return reinterpret_cast<uint64_t*>(values[reg_rsp]); }
};

}  // namespace mda::jit::x64
