// Ties the emitter, the assembler and the code cache together.
#include <mda/jit/x64/backend.h>
#include <mda/jit/x64/emitter.h>

namespace mda::jit::x64 {

Backend::Backend(CodeCache& cache, const Stubs& stubs, const Threads& threads)
    : cache_(cache), stubs_(stubs), threads_(threads), assembler_(std::make_unique<Assembler>()) {}

Backend::~Backend() = default;

void Backend::assemble(const ir::Graph& graph, MachineCode& code, std::vector<Remark>* remarks) {
  List<bool> overlong_loops(graph.loops.size(), graph.kind == CodeKind::first, graph.arena);
  for (bool is_done = false; !is_done;) {
    assembler_->begin();
    draft_.clear_tables();
    if (remarks != nullptr) remarks->clear();
    is_done = Emitter{graph, *assembler_, stubs_, threads_, draft_, remarks, overlong_loops}.emit_all();
  }
  code = draft_;
  code.size = assembler_->offset();
}

bool Backend::install(MachineCode& code) {
  code.start = cache_.allocate(code.size);
  if (code.start != nullptr) cache_.write(code.start, assembler_->finish(code.start));
  return code.start != nullptr;
}

}  // namespace mda::jit::x64
