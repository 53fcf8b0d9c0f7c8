// The one pipeline that serves every tier and every kind of entry: bytecode, IR, passes, machine code.
#pragma once

#include <mda/jit/engine/code_table.h>
#include <mda/jit/frontend/builder.h>
#include <mda/jit/vm.h>
#include <mda/jit/x64/backend.h>
#include <mda/profile/events/compilation.h>

#include <cstdio>

namespace mda::jit {

inline constexpr std::string_view compiler_name = "mda";
constexpr uint16_t level_of(CodeKind tier) {
  return tier == CodeKind::optimized ? tiering::optimized : tiering::profiled;
}

class Compiler {
 public:
  Compiler(const VmOptions& options, x64::Backend& backend, CodeTable& table, EventProvider& events);

  struct Result {
    CompiledCode& code;
    std::vector<Klass*> assumed_initialized;
  };
  // The method needs its MethodProfile, unless it is native. Throws ClassFormatError, or BadInput for bad bytecode.
  Result compile(JavaMethod& method, CodeKind tier, std::optional<ir::Continuation> continuation = {});

  CompilerStatistics statistics;
  int32_t* stress_countdown = nullptr;
  SiteCounters site_counters;

 private:
  Result run_pipeline(const ir::BuildRequest& request, CompilationEvent& event);
  void optimize(ir::Graph& graph, const Speculation& speculation) const;
  void verify(const ir::Graph& graph, std::string_view after) const;

  const VmOptions& options_;
  x64::Backend& backend_;
  CodeTable& table_;
  EventProvider& events_;
  std::unique_ptr<std::byte[]> arena_start_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> perf_map_{nullptr, std::fclose};
  uint32_t last_id_ = 0;
};

}  // namespace mda::jit
