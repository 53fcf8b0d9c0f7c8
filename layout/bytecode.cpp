// Opcode names, and the instructions whose length is not in the table.
#include <fmt/core.h>
#include <mda/layout/bytecode.h>
#include <mda/layout/error.h>

namespace mda {

std::string_view name(Opcode opcode) {
  static constexpr std::string_view names[] = {
#define MDA_OPCODE_TEXT(name, ...) #name,
      MDA_OPCODES(MDA_OPCODE_TEXT)
#undef MDA_OPCODE_TEXT
  };
  if (static_cast<size_t>(opcode) >= opcode_count) return "unknown";
  const std::string_view text = names[static_cast<size_t>(opcode)];
  return text.ends_with('_') ? text.substr(0, text.size() - 1) : text;
}

Instruction decode_irregular(std::span<const uint8_t> code, uint32_t bci) {
  if (bci >= code.size()) throw BadInput(fmt::format("bci {} is outside the {} bytes of code", bci, code.size()));
  if (code[bci] >= opcode_count) throw BadInput(fmt::format("unknown opcode {} at bci {}", code[bci], bci));

  Instruction instruction{code.data() + bci, bci, 0, static_cast<Opcode>(code[bci]), false};
  const auto needs = [&](int64_t length) {
    if (length > static_cast<int64_t>(code.size() - bci))
      throw BadInput(fmt::format("{} at bci {} runs past the end of the code", name(instruction.opcode), bci));
    instruction.length = static_cast<uint32_t>(length);
  };
  const auto needs_cases = [&](int64_t cases, int64_t at_least, int64_t bytes_each) {
    if (cases < at_least)
      throw BadInput(fmt::format("{} at bci {} has {} cases", name(instruction.opcode), bci, cases));
    needs(instruction.length + cases * bytes_each);
  };
  const uint32_t operands = 4 - bci % 4;  // a switch's are aligned within the code
  switch (instruction.opcode) {
    case Opcode::wide:
      needs(2);
      instruction.opcode = static_cast<Opcode>(instruction.u1());
      instruction.wide = true;
      if (!names_a_local(instruction.opcode))
        throw BadInput(fmt::format("wide at bci {} cannot apply to {}", bci, name(instruction.opcode)));
      needs(instruction.opcode == Opcode::iinc ? 6 : 4);
      break;
    case Opcode::tableswitch:
      needs(operands + 12);
      needs_cases(int64_t{instruction.s4(operands + 8)} - instruction.s4(operands + 4) + 1, 1, 4);
      break;
    case Opcode::lookupswitch:
      needs(operands + 8);
      needs_cases(instruction.s4(operands + 4), 0, 8);
      break;
    default: needs(opcode_info(instruction.opcode).length);
  }
  return instruction;
}

}  // namespace mda
