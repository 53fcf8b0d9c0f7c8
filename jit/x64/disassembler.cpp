// Listings of installed code.
#include <mda/jit/classfile/shared_library.h>
#include <mda/jit/x64/backend.h>
#include <mda/layout/error.h>

#include <capstone/capstone.h>
#include <fmt/core.h>

namespace mda::jit::x64 {

std::string disassemble(const MachineCode& code, std::span<const Remark> remarks) {
  const SharedLibrary capstone{MDA_CAPSTONE};
  MDA_IMPORT(capstone, cs_open);
  MDA_IMPORT(capstone, cs_disasm);
  MDA_IMPORT(capstone, cs_free);
  MDA_IMPORT(capstone, cs_close);
  csh handle = 0;
  if (cs_open(CS_ARCH_X86, CS_MODE_64, &handle) != CS_ERR_OK) throw Error("cannot start Capstone");
  cs_insn* instructions = nullptr;
  // Addresses count from the start of the method.
  const size_t count = cs_disasm(handle, code.start, code.instructions_size, 0, 0, &instructions);
  std::string text;
  for (const cs_insn& instruction : std::span{instructions, count}) {
    for (; !remarks.empty() && remarks.front().offset <= instruction.address; remarks = remarks.subspan(1))
      text += remarks.front().text + '\n';
    text += fmt::format("    {:#06x}  {} {}\n", instruction.address, instruction.mnemonic, instruction.op_str);
  }
  cs_free(instructions, count);
  cs_close(&handle);
  return text;
}

}  // namespace mda::jit::x64
