// The one pipeline that serves every kind of code and of entry: bytecode, IR, passes, machine code.
#pragma once

#include <mda/jit/engine/code_table.h>
#include <mda/jit/frontend/builder.h>
#include <mda/jit/vm.h>
#include <mda/jit/x64/backend.h>
#include <mda/profile/events/compilation.h>

#include <cstdio>

namespace mda::jit {

class Runtime;

inline constexpr std::string_view compiler_name = "mda";
constexpr uint16_t level_of(CodeKind kind) {
  return kind == CodeKind::optimized ? tiering::optimized : tiering::profiled;
}

struct CodeCacheFull : Unsupported {
  CodeCacheFull() : Unsupported("the code cache is full") {}
};

class Compiler {
 public:
  Compiler(const VmOptions& options, Runtime& runtime, x64::CodeCache& cache, const x64::Stubs& stubs, CodeTable& table,
           EventProvider& events);
  ~Compiler();

  struct Result {
    InstalledCode& code;
    std::vector<Klass*> assumed_initialized;
  };
  // It needs the VM's lock, which the compiler's own thread shares while it parses, and then lets go of.
  // The method needs its MethodProfile, unless it is native. Reports any failure as an event, and throws it: BadInput
  // for bad bytecode.
  struct Manner {
    bool in_background, is_early;  // an early compilation may throw ir::NotReady, which is no failure
  };
  Result compile(JavaMethod& method, CodeKind kind, std::optional<ir::Continuation> continuation, Manner manner = {});

  // Asked when code of some kind does not fit the cache. It says whether it has freed any.
  std::function<bool(CodeKind)> make_room;
  CompilerStatistics statistics;

  SiteCounters site_counters;

 private:
  struct Workspace {
    x64::Backend backend;
    std::unique_ptr<std::byte[]> arena_start;
  };

  Workspace& workspace(bool in_background);
  Result run_pipeline(const ir::BuildRequest& request, CompilationEvent& event);

  const VmOptions& options_;
  Runtime& runtime_;
  const x64::Stubs& stubs_;
  x64::CodeCache& cache_;
  CodeTable& table_;
  EventProvider& events_;
  std::unique_ptr<Workspace> workspaces_[2];
  std::mutex busy_;  // held by the background thread while nothing else keeps the Vm from going
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> perf_map_{nullptr, std::fclose};
  uint32_t last_id_ = 0;
};

}  // namespace mda::jit
