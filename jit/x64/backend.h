// Turns a finished graph into x86-64 code, and installs it.
#pragma once

#include <mda/jit/ir/graph.h>
#include <mda/jit/x64/code.h>
#include <mda/jit/x64/stubs.h>

#include <memory>

namespace mda::jit::x64 {

class Backend {
 public:
  Backend(CodeCache& cache, const Stubs& stubs, const Threads& threads);
  ~Backend();

  // Fills all of `code` but its start. The blocks must be in their order of emission. `remarks`, if given, gets one for
  // each node.
  void assemble(const ir::Graph& graph, MachineCode& code, std::vector<Remark>* remarks);
  // Copies what was last assembled into the cache. Returns false if there is no room.
  bool install(MachineCode& code);

 private:
  CodeCache& cache_;
  const Stubs& stubs_;
  const Threads& threads_;
  std::unique_ptr<Assembler> assembler_;
  MachineCode draft_;  // its tables keep their room from one compilation to the next, and the code gets exact copies
};

// The code in Intel syntax, with each remark above its first instruction.
std::string disassemble(const MachineCode& code, std::span<const Remark> remarks);

}  // namespace mda::jit::x64
