// Decoding of JVM instructions. decode() checks that an instruction lies within the code, so its operands need no
// check.
#pragma once

#include <mda/layout/cells.h>
#include <mda/layout/opcodes.h>

#include <cstdint>
#include <span>

namespace mda {

inline constexpr uint32_t max_code_size = 65535;

// Branch targets are not checked: one before the method's start comes out as a very large bci.
struct Instruction {
  const uint8_t* bytes = nullptr;  // from the opcode, or from the `wide` before it
  uint32_t bci = 0;
  uint32_t length = 0;
  Opcode opcode = Opcode::nop;  // never Opcode::wide
  bool wide = false;

  // Operands, by their distance from `bytes`.
  uint8_t u1(uint32_t at = 1) const { return bytes[at]; }
  int8_t s1(uint32_t at = 1) const { return static_cast<int8_t>(bytes[at]); }
  uint16_t u2(uint32_t at = 1) const { return load_ordered<uint16_t>(bytes + at, std::endian::big); }
  int16_t s2(uint32_t at = 1) const { return static_cast<int16_t>(u2(at)); }
  int32_t s4(uint32_t at = 1) const {
    return static_cast<int32_t>(load_ordered<uint32_t>(bytes + at, std::endian::big));
  }

  uint32_t next() const { return bci + length; }
  uint16_t local() const { return wide ? u2(2) : u1(); }      // of xload, xstore, iinc and ret
  int32_t increment() const { return wide ? s2(4) : s1(2); }  // of iinc
  uint16_t pool_index() const { return length == 2 ? u1() : u2(); }
  uint32_t target() const { return bci + static_cast<uint32_t>(length == 5 ? s4() : s2()); }  // of if*, goto and jsr
};

// The operands of a tableswitch or lookupswitch. Cases are in bytecode order.
class Switch {
 public:
  explicit Switch(const Instruction& instruction)
      : code_(instruction), start_(4 - instruction.bci % 4), table_(instruction.opcode == Opcode::tableswitch) {}

  uint32_t case_count() const { return table_ ? word(2) - word(1) + 1 : word(1); }
  int32_t key(uint32_t i) const { return static_cast<int32_t>(table_ ? word(1) + i : word(2 + 2 * i)); }
  uint32_t target(uint32_t i) const { return code_.bci + word(table_ ? 3 + i : 3 + 2 * i); }
  uint32_t default_target() const { return code_.bci + word(0); }

 private:
  uint32_t word(uint32_t index) const { return static_cast<uint32_t>(code_.s4(start_ + 4 * index)); }

  Instruction code_;
  uint32_t start_;
  bool table_;
};

// Visits each bci that the instruction names as a target, a switch's default first. See also falls_through().
template <class Visit>
void for_each_target(const Instruction& instruction, Visit&& visit) {
  const Operand operand = opcode_info(instruction.opcode).operand;
  if (operand == Operand::target) visit(instruction.target());
  if (operand != Operand::cases) return;
  const Switch cases{instruction};
  visit(cases.default_target());
  for (uint32_t i = 0; i < cases.case_count(); ++i) visit(cases.target(i));
}

struct LocalUse {
  uint32_t slot = 0;
  char type = 0;  // a letter of StackEffect
  bool reads = false, writes = false;

  explicit operator bool() const { return reads || writes; }
};

// False if the instruction touches no local.
inline LocalUse local_use(const Instruction& instruction) {
  const Operand operand = opcode_info(instruction.opcode).operand;
  if (operand < Operand::local || operand > Operand::local_3) return {};
  const uint32_t slot = operand == Operand::local
                            ? instruction.local()
                            : static_cast<uint32_t>(operand) - static_cast<uint32_t>(Operand::local_0);
  if (instruction.opcode == Opcode::iinc) return {slot, 'I', true, true};
  if (instruction.opcode == Opcode::ret) return {slot, 'R', true, false};
  const auto& [pops, pushes] = stack_effect(instruction.opcode);
  return pops.empty() ? LocalUse{slot, pushes[0], true, false} : LocalUse{slot, pops[0], false, true};
}

// The switches, `wide`, and every error.
Instruction decode_irregular(std::span<const uint8_t> code, uint32_t bci);

// Throws BadInput if there is no whole, known instruction at `bci`.
inline Instruction decode(std::span<const uint8_t> code, uint32_t bci) {
  if (bci < code.size()) [[likely]] {
    const uint32_t length = opcode_table[code[bci]].length;
    if (length != 0 && length <= code.size() - bci) [[likely]]
      return {code.data() + bci, bci, length, static_cast<Opcode>(code[bci]), false};
  }
  return decode_irregular(code, bci);
}

// for (const Instruction& instruction : Instructions{code})
class Instructions {
 public:
  struct End {};
  explicit Instructions(std::span<const uint8_t> code) : code_(code) { move_to(0); }

  Instructions begin() const { return *this; }
  End end() const { return {}; }
  const Instruction& operator*() const { return current_; }
  void operator++() { move_to(current_.next()); }
  bool operator==(End) const { return current_.length == 0; }

 private:
  void move_to(uint32_t bci) { current_ = bci < code_.size() ? decode(code_, bci) : Instruction{}; }

  std::span<const uint8_t> code_;
  Instruction current_;
};

}  // namespace mda
