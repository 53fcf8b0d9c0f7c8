// The registers, and the calling convention. Java methods pass arguments as SysV C functions do, take their Method in
// rax, and preserve no register.
#pragma once

#include <mda/jit/ir/ops.h>

#include <cstdint>

namespace mda::jit::x64 {

using Reg = int8_t;  // 0 to 15 are the general registers, in encoding order; 16 to 31 are xmm0 to xmm15
using RegSet = uint32_t;

inline constexpr Reg kNoReg = -1;
inline constexpr Reg kRax = 0, kRdx = 2, kRsp = 4, kRsi = 6, kRdi = 7, kXmm0 = 16, kXmm15 = 31;
inline constexpr int kRegCount = 32;

constexpr RegSet bit(Reg reg) { return RegSet{1} << reg; }
constexpr bool is_xmm(Reg reg) { return reg >= kXmm0; }

// rax and xmm15 are scratch: they never hold a value from one node to the next.
constexpr RegSet allocatable(ir::Type type) {
  return ir::is_float(type) ? 0xffff0000 & ~bit(kXmm15) : 0xffff & ~bit(kRax) & ~bit(kRsp);
}

// Hands out the places of a call's arguments, in order.
class ArgumentPlaces {
 public:
  // A register, or kNoReg for the next word of the stack.
  Reg next(ir::Type type) {
    constexpr Reg kGeneral[] = {7, 6, 2, 1, 8, 9};
    if (ir::is_float(type) && floats_ < 8) return static_cast<Reg>(kXmm0 + floats_++);
    if (!ir::is_float(type) && integers_ < 6) return kGeneral[integers_++];
    ++stack_words_;
    return kNoReg;
  }
  uint32_t stack_words() const { return stack_words_; }

 private:
  uint32_t integers_ = 0, floats_ = 0, stack_words_ = 0;
};

// Every register as a stub saved it on the way into the VM.
struct SavedRegisters {
  uint64_t values[kRegCount];

  // Points at the return address that names the site.
  uint64_t* stack() const { return reinterpret_cast<uint64_t*>(values[kRsp]); }
};

}  // namespace mda::jit::x64
