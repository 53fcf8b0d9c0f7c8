// The compiler's phases, in order.
#include <mda/jit/engine/compiler.h>
#include <mda/jit/ir/control_flow.h>
#include <mda/jit/passes/passes.h>
#include <mda/jit/ir/printer.h>
#include <mda/jit/engine/profile_export.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/x64/stubs.h>
#include <mda/profile/support/glob.h>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <system_error>

namespace mda::jit {
namespace {

using CodeKind;

constexpr size_t arena_start_bytes = size_t{4} << 20;

bool is_chosen(std::span<const std::string> globs, const JavaMethod& method) {
  return !globs.empty() && method_matches(globs, method.holder->java_name(), method.name, method.descriptor);
}

std::string title_of(const ir::BuildRequest& request) {
  constexpr std::string_view tier_names[] = {"first", "hot", "optimized"};
  const JavaMethod& method = request.method;
  return fmt::format("{}::{}{} [{}{}]", method.holder->java_name(), method.name, method.descriptor,
                     tier_names[static_cast<int>(request.tier)],
                     request.continuation ? fmt::format(", from bci {}", request.continuation->bci) : "");
}

std::FILE* open_perf_map() {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (fd < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  return fdopen(fd, "w");
}

}  // namespace

Compiler::Compiler(const VmOptions& options, x64::Backend& backend, CodeTable& table, EventProvider& events)
    : options_(options),
      backend_(backend),
      table_(table),
      events_(events),
      arena_start_(std::make_unique_for_overwrite<std::byte[]>(arena_start_bytes)) {
  if (options.perf_map) perf_map_.reset(open_perf_map());
  if (options.stress_seed) stress_countdown = runtime().low().make<int32_t>();
  site_counters.allocates_in_vm = options.allocation_listeners != nullptr;
  site_counters.counts_allocations = options.allocations || site_counters.allocates_in_vm;
  site_counters.counts_classes = options.specializations;
}

Compiler::Result Compiler::compile(JavaMethod& method, CodeKind tier, std::optional<ir::Continuation> continuation) {
  const auto start = std::chrono::steady_clock::now();
  const tiering::Policy& policy = *options_.policy;
  const auto period = [&](tiering::Trigger trigger) {
    return options_.tiers == Tiers::plain ? 0
                                          : static_cast<uint32_t>(std::min<uint64_t>(
                                                policy.notification_period(tiering::profiled, trigger), 1U << 30));
  };
  const Speculation speculation{tier, policy.thresholds(), MethodProfile::of(method)};
  const ir::BuildRequest request{method,
                                 tier,
                                 speculation,
                                 continuation,
                                 period(tiering::Trigger::call),
                                 period(tiering::Trigger::loop),
                                 backend_.stubs().cache_miss,
                                 stress_countdown,
                                 &site_counters};
  CompilationEvent event{events_};
  event.compile_id = ++last_id_;
  event.begin();
  const auto commit = [&] {
    event.end();
    if (!event.should_write()) return;
    event.method = reference_to(method);
    event.compiler = compiler_name;
    event.level = level_of(tier);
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
  } catch (const std::runtime_error& error) {
    commit();
    events_.report_failure([&] { return CompilationFailure{event.compile_id, error.what()}; });
    throw;
  }
}

Compiler::Result Compiler::run_pipeline(const ir::BuildRequest& request, CompilationEvent& event) {
  std::pmr::monotonic_buffer_resource arena{arena_start_.get(), arena_start_bytes};
  std::optional<ir::Graph> storage;
  ir::Graph& graph = ir::build_graph(request, &arena, storage);
  ir::analyze_control_flow(graph);
  verify(graph, "building");
  ir::remove_trivial_phis(graph);
  if (request.tier != CodeKind::first) optimize(graph, request.speculation);
  ir::remove_dead_code(graph);
  ir::count_removed_allocations(graph, site_counters);
  ir::order_blocks(graph);

  CompiledCode code;
  code.tier = request.tier;
  code.id = event.compile_id;
  code.is_continuation = request.continuation.has_value();
  if (request.tier == CodeKind::hot) {
    code.counters.emplace(graph);
    ir::hold_loop_counters(graph);
  }
  ir::fuse_null_checks(graph);
  verify(graph, "lowering");
  if (is_chosen(options_.print_ir, request.method))
    options_.print(title_of(request) + '\n' + ir::to_text(graph) + '\n');

  const bool listed = is_chosen(options_.disassemble, request.method);
  std::vector<x64::Remark> remarks;
  backend_.emit(graph, code, listed ? &remarks : nullptr);
  if (listed) options_.print(title_of(request) + '\n' + x64::disassemble(code, remarks) + '\n');
  if (perf_map_) {
    fmt::print(perf_map_.get(), "{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(code.start), code.size,
               title_of(request));
    std::fflush(perf_map_.get());
  }

  if (code.counters) code.left_at.resize(code.sites.size());
  if (MethodProfile* profile = MethodProfile::of(request.method); profile != nullptr && !request.continuation)
    profile->data.set_compiled_ir_size(graph.size());
  event.succeeded = true;
  event.code_size = code.size;
  event.inlined_bytes = graph.inlined_bytes;
  return {table_.add(std::move(code)), std::move(graph.assumed_initialized)};
}

void Compiler::optimize(ir::Graph& graph, const Speculation& speculation) const {
  const auto run = [&](std::string_view name, auto pass, auto&... arguments) {
    pass(graph, arguments...);
    verify(graph, name);
  };
  run("merging blocks", ir::merge_blocks);
  run("removing dead code", ir::remove_dead_code);
  run("threading jumps", ir::thread_jumps);
  run("numbering values", ir::number_values);
  if (!graph.loops.empty()) {
    run("hoisting invariants", ir::hoist_invariants, speculation);
    run("numbering values", ir::number_values);
    run("hoisting range checks", ir::hoist_range_checks, speculation);
    run("hoisting invariants", ir::hoist_invariants, speculation);
  }
  for (ir::Block* block : graph.blocks) block->loop_entry = nullptr;
  run("numbering values", ir::number_values);
  run("replacing scalars", ir::replace_scalars);
  run("merging blocks", ir::merge_blocks);
  run("threading jumps", ir::thread_jumps);
  run("converting branches", ir::convert_branches);
  run("expanding divisions", ir::expand_divisions);
  run("numbering values", ir::number_values);
}

void Compiler::verify(const ir::Graph& graph, std::string_view after) const {
  if (options_.verify_ir) ir::verify(graph, after);
}

}  // namespace mda::jit
