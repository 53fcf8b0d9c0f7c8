// Ties the assembler, the stubs and the code cache together.
#include <mda/jit/x64/backend.h>
#include <mda/jit/x64/emitter.h>
#include <mda/layout/error.h>

namespace mda::jit::x64 {

Backend::Backend(const Handlers& handlers, bool for_perf)
    : cache_(for_perf), assembler_(std::make_unique<Assembler>()) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma"))
    throw Unsupported("this processor lacks AVX2, BMI2 or FMA (x86-64-v3), which the generated code uses");
  stubs_ = std::make_unique<Stubs>(*assembler_, cache_, handlers);
}

Backend::~Backend() = default;

void Backend::emit(const ir::Graph& graph, MachineCode& code, std::vector<Remark>* remarks) {
  assembler_->begin(cache_.next());
  Emitter{graph, *assembler_, *stubs_, code, remarks}.emit_all();
  const std::span<const uint8_t> bytes = assembler_->finish();
  code.start = cache_.install(bytes);
  code.size = static_cast<uint32_t>(bytes.size());
}

}  // namespace mda::jit::x64
