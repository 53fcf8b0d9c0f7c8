// Turns a finished graph into installed x86-64 code.
#pragma once

#include <mda/jit/x64/code.h>
#include <mda/jit/x64/code_cache.h>

#include <memory>

namespace mda::jit::x64 {

class Assembler;
struct Stubs;
struct Handlers;

class Backend {
 public:
  // Throws Unsupported on a processor without AVX2, BMI and FMA.
  Backend(const Handlers& handlers, bool for_perf);
  ~Backend();

  // The blocks must be in their order of emission. `remarks`, if given, gets one for each node.
  void emit(const ir::Graph& graph, MachineCode& code, std::vector<Remark>* remarks);

  const Stubs& stubs() const { return *stubs_; }
  const CodeCache& cache() const { return cache_; }

 private:
  CodeCache cache_;
  std::unique_ptr<Assembler> assembler_;
  std::unique_ptr<Stubs> stubs_;
};

// The code in Intel syntax, with each remark above its first instruction.
std::string disassemble(const MachineCode& code, std::span<const Remark> remarks);

}  // namespace mda::jit::x64
