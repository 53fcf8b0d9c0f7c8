// The compiler's phases, and what it reports of them.
#include <mda/jit/engine/compiler.h>
#include <mda/jit/ir/printer.h>
#include <mda/jit/passes/pipeline.h>
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/runtime/routines/processor.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/x64/stubs.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/glob.h>
#include <mda/profile/support/log.h>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstring>

namespace mda::jit {
namespace {

constexpr size_t arena_start_bytes = size_t{512} << 10;

bool is_chosen(std::span<const std::string> globs, const JavaMethod& method) {
  return !globs.empty() && method_matches(globs, method.holder->java_name(), method.name, method.descriptor);
}

std::string title_of(const ir::BuildRequest& request) {
  constexpr std::string_view kind_names[] = {"first", "hot", "optimized"};
  const JavaMethod& method = request.method;
  return fmt::format("{}::{}{} [{}{}]", method.holder->java_name(), method.name, method.descriptor,
                     kind_names[static_cast<int>(request.kind)],
                     request.continuation ? fmt::format(", from bci {}", request.continuation->bci) : "");
}

std::optional<uint32_t> osr_bci_of(const ir::BuildRequest& request) {
  const bool replaces_loop = request.continuation && request.continuation->cause == ir::Continuation::Cause::hot_loop;
  return replaces_loop ? std::optional{request.continuation->bci} : std::nullopt;
}

std::FILE* open_perf_map() {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (fd < 0) throw_io_error("write", path);
  return fdopen(fd, "w");
}

}  // namespace

Compiler::Compiler(const VmOptions& options, Runtime& runtime, x64::CodeCache& cache, const x64::Stubs& stubs,
                   CodeTable& table, EventProvider& events)
    : site_counters(threads().counters.memory()),
      options_(options),
      runtime_(runtime),
      stubs_(stubs),
      cache_(cache),
      table_(table),
      events_(events) {
  if (options.perf_map) perf_map_.reset(open_perf_map());

  site_counters.allocates_in_vm = options.allocation_listeners != nullptr;
  site_counters.counts_allocations = options.allocations || site_counters.allocates_in_vm;
  site_counters.counts_classes = options.specializations;
}

Compiler::~Compiler() { const std::lock_guard until_idle{busy_}; }

Compiler::Workspace& Compiler::workspace(bool in_background) {
  auto& made = workspaces_[in_background ? 1 : 0];
  if (made == nullptr)
    made.reset(
        new Workspace{{cache_, stubs_, threads()}, std::make_unique_for_overwrite<std::byte[]>(arena_start_bytes)});
  return *made;
}

Compiler::Result Compiler::compile(JavaMethod& method, CodeKind kind, std::optional<ir::Continuation> continuation,
                                   Manner manner) {
  const auto start = std::chrono::steady_clock::now();
  const JavaThread::Busy busy{JavaThread::Task::compiling};
  const tiering::Policy& policy = *options_.policy;
  const auto period = [&](tiering::Trigger trigger) {
    return options_.tiers == Tiers::plain ? 0
                                          : static_cast<uint32_t>(std::min<uint64_t>(
                                                policy.notification_period(tiering::profiled, trigger), 1U << 30));
  };
  const Speculation speculation{kind, policy.thresholds(), MethodProfile::of(method)};
  const ir::BuildRequest request{method,
                                 kind,
                                 speculation,
                                 runtime_.classes(),
                                 runtime_.heap(),
                                 threads(),
                                 site_counters,
                                 continuation,
                                 period(tiering::Trigger::call),
                                 period(tiering::Trigger::loop),
                                 stubs_.cache_miss,
                                 options_.stress_seed.has_value(),
                                 manner.is_early,
                                 manner.in_background};
  CompilationEvent event{events_};
  event.compile_id = ++last_id_;
  event.begin();
  const auto commit = [&] {
    event.end();
    if (!event.should_write()) return;
    event.method = reference_to(method);
    event.compiler = compiler_name;
    event.level = level_of(kind);
    event.osr_bci = osr_bci_of(request);
    if (continuation && !event.osr_bci) {
      using enum ContinuationEntry::Cause;
      event.continuation = {continuation->cause == ir::Continuation::Cause::exception ? handler : deoptimization,
                            continuation->bci};
    }
    event.commit();
  };
  try {
    Result result = run_pipeline(request, event);
    commit();
    MDA_LOG(compile, "#{} {}: {} bytes", event.compile_id, title_of(request), result.code.size);
    ++statistics.methods;
    statistics.bytecode_bytes += method.code.bytes.size() + event.inlined_bytes;
    statistics.code_bytes += result.code.size;
    statistics.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
  } catch (const std::exception& error) {
    commit();
    MDA_LOG(compile, "#{} {} failed: {}", event.compile_id, title_of(request), error.what());
    events_.report_failure([&] { return CompilationFailure{event.compile_id, error.what()}; });
    throw;
  }
}

Compiler::Result Compiler::run_pipeline(const ir::BuildRequest& request, CompilationEvent& event) {
  Workspace& own = workspace(request.in_background);
  std::pmr::monotonic_buffer_resource arena{own.arena_start.get(), arena_start_bytes};
  InstalledCode code{request.kind, runtime_.low()};
  code.id = event.compile_id;
  code.is_continuation = request.continuation.has_value();
  code.osr_bci = osr_bci_of(request);
  std::optional<ir::Graph> storage;
  ir::Graph& graph = ir::build_graph(request, &arena, code.data, code.edge_counters, storage);
  graph.has_avx512 = uses_avx512;
  const bool listed = is_chosen(options_.disassemble, request.method);
  std::vector<x64::Remark> remarks;
  const auto finish = [&] {
    code.counters = ir::run_passes(graph, request.speculation, options_.verify_ir);
    own.backend.assemble(graph, code, listed ? &remarks : nullptr);
  };
  if (request.in_background) {
    std::unique_lock busy{busy_};
    const VmLock::Released unlocked;
    blocking([&] {
      const std::unique_lock until_done = std::move(busy);
      finish();
    });
  } else {
    finish();
  }
  if (is_chosen(options_.print_ir, request.method))
    options_.print(title_of(request) + '\n' + ir::to_text(graph) + '\n');
  while (!own.backend.install(code))
    if (!make_room(code.kind)) throw CodeCacheFull{};
  if (listed) options_.print(title_of(request) + '\n' + x64::disassemble(code, remarks) + '\n');
  if (perf_map_) {
    fmt::print(perf_map_.get(), "{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(code.start), code.size,
               title_of(request));
    std::fflush(perf_map_.get());
  }

  if (code.counters) code.left_at.resize(code.sites.size());
  // What samples let it inline says nothing of its size within a caller, which has samples of its own.
  if (MethodProfile* profile = MethodProfile::of(request.method);
      profile != nullptr && !request.continuation && profile->refinements == 0)
    profile->data.set_compiled_ir_size(graph.size());
  code.kept_calls = std::move(graph.kept_calls);
  code.objects = std::move(graph.objects);
  event.succeeded = true;
  event.code_size = code.size;
  event.inlined_bytes = graph.inlined_bytes;
  return {table_.add(std::move(code)), std::move(graph.assumed_initialized)};
}

}  // namespace mda::jit
