// The compiler's phases, and what it reports of them.
#include <mda/jit/engine/compiler.h>
#include <mda/jit/ir/printer.h>
#include <mda/jit/passes/pipeline.h>
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/x64/stubs.h>
#include <mda/profile/support/glob.h>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstring>

namespace mda::jit {
namespace {

constexpr size_t arena_start_bytes = size_t{4} << 20;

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

std::FILE* open_perf_map() {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (fd < 0) throw IoError(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  return fdopen(fd, "w");
}

}  // namespace

Compiler::Compiler(const VmOptions& options, Runtime& runtime, x64::CodeCache& cache, const x64::Stubs& stubs,
                   CodeTable& table, EventProvider& events)
    : site_counters(runtime.low()),
      options_(options),
      runtime_(runtime),
      stubs_(stubs),
      backend_(cache, stubs, runtime.state()),
      table_(table),
      events_(events),
      arena_start_(std::make_unique_for_overwrite<std::byte[]>(arena_start_bytes)) {
  if (options.perf_map) perf_map_.reset(open_perf_map());
  if (options.stress_seed) stress_countdown = runtime.low().make<int32_t>();
  site_counters.allocates_in_vm = options.allocation_listeners != nullptr;
  site_counters.counts_allocations = options.allocations || site_counters.allocates_in_vm;
  site_counters.counts_classes = options.specializations;
}

Compiler::Result Compiler::compile(JavaMethod& method, CodeKind kind, std::optional<ir::Continuation> continuation) {
  const auto start = std::chrono::steady_clock::now();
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
                                 runtime_.state(),
                                 site_counters,
                                 continuation,
                                 period(tiering::Trigger::call),
                                 period(tiering::Trigger::loop),
                                 stubs_.cache_miss,
                                 stress_countdown};
  CompilationEvent event{events_};
  event.compile_id = ++last_id_;
  event.begin();
  const auto commit = [&] {
    event.end();
    if (!event.should_write()) return;
    event.method = reference_to(method);
    event.compiler = compiler_name;
    event.level = level_of(kind);
    if (continuation) event.osr_bci = continuation->bci;
    event.commit();
  };
  try {
    Result result = run_pipeline(request, event);
    commit();
    ++statistics.methods;
    statistics.bytecode_bytes += method.code.bytes.size() + event.inlined_bytes;
    statistics.code_bytes += result.code.size;
    statistics.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
  } catch (const std::exception& error) {
    commit();
    events_.report_failure([&] { return CompilationFailure{event.compile_id, error.what()}; });
    throw;
  }
}

Compiler::Result Compiler::run_pipeline(const ir::BuildRequest& request, CompilationEvent& event) {
  std::pmr::monotonic_buffer_resource arena{arena_start_.get(), arena_start_bytes};
  CompiledCode code{request.kind, runtime_.low()};
  code.id = event.compile_id;
  code.is_continuation = request.continuation.has_value();
  std::optional<ir::Graph> storage;
  ir::Graph& graph = ir::build_graph(request, &arena, code.data, storage);
  code.counters = ir::run_passes(graph, request.speculation, site_counters, options_.verify_ir);
  if (is_chosen(options_.print_ir, request.method))
    options_.print(title_of(request) + '\n' + ir::to_text(graph) + '\n');
  install(graph, code, request);

  if (code.counters) code.left_at.resize(code.sites.size());
  if (MethodProfile* profile = MethodProfile::of(request.method); profile != nullptr && !request.continuation)
    profile->data.set_compiled_ir_size(graph.size());
  event.succeeded = true;
  event.code_size = code.size;
  event.inlined_bytes = graph.inlined_bytes;
  return {table_.add(std::move(code)), std::move(graph.assumed_initialized)};
}

void Compiler::install(const ir::Graph& graph, CompiledCode& code, const ir::BuildRequest& request) {
  const bool listed = is_chosen(options_.disassemble, request.method);
  std::vector<x64::Remark> remarks;
  backend_.assemble(graph, code, listed ? &remarks : nullptr);
  while (!backend_.install(code))
    if (!make_room(code.kind)) throw CodeCacheFull{};
  if (listed) options_.print(title_of(request) + '\n' + x64::disassemble(code, remarks) + '\n');
  if (perf_map_) {
    fmt::print(perf_map_.get(), "{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(code.start), code.size,
               title_of(request));
    std::fflush(perf_map_.get());
  }
}

}  // namespace mda::jit
