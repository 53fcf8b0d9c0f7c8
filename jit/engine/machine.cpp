// Calls into compiled code, and walks its frames.
#include <mda/jit/engine/machine.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/launch/jdk_library.h>

#include <bit>

namespace mda::jit {

Machine::Machine(VmOptions vm_options)
    : options(std::move(vm_options)),
      runtime(options.runtime, *this, jdk_library()),
      cache(options.code_cache_bytes, options.perf_map),
      stubs(cache, trap_handlers()),
      events(options.compiler_events ? std::make_unique<EventLog>() : std::make_unique<EventProvider>()),
      compiler(options, runtime, cache, stubs, table, *events),
      tiers(options, compiler, table, *events, runtime.low(), stubs.compile, [this] { return code_in_use(); }),
      transfers(table, tiers, stubs.enter_returned) {
  if (compiler.site_counters.counts_allocations) runtime.heap().observe(allocations);
}

uint64_t Machine::invoke(JavaMethod& method, std::span<const uint64_t> arguments) {
  const Signature signature = method.signature();
  x64::EntryArguments entry;
  x64::ArgumentPlaces places;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ir::Type type = ir::type_of(signature.arguments()[i]);
    const x64::Reg reg = places.next(type);
    (reg != x64::no_reg ? entry.registers.values[reg] : entry.stack[places.stack_words() - 1]) =
        ir::is_wide(type) ? arguments[i] : static_cast<uint32_t>(arguments[i]);
  }
  entry.stack_words = places.stack_words();
  entry.registers.values[x64::reg_rax] = low_address(&method);

  VmState& state = runtime.state();
  outer_runs_.push_back(state.last_java_sp);
  const x64::EntryResult result = stubs.enter(entry);
  state.last_java_sp = outer_runs_.back();
  outer_runs_.pop_back();
  if (state.pending_exception != nullptr) throw JavaException(std::exchange(state.pending_exception, nullptr));
  return ir::is_float(ir::type_of(signature.result())) ? std::bit_cast<uint64_t>(result.floating) : result.integer;
}

template <class Visit>
void Machine::for_each_frame(Visit&& visit) {
  void* innermost = runtime.state().last_java_sp;
  for (size_t run = outer_runs_.size(); run > 0 && innermost != nullptr; innermost = outer_runs_[--run])
    for (Frame frame = table.frame_at(static_cast<uint64_t*>(innermost)); frame; frame = table.caller_of(frame))
      if (!visit(frame)) return;
}

void Machine::walk_stack(const std::function<bool(JavaMethod&, int bci)>& visit) {
  for_each_frame([&](const Frame& frame) {
    return frame.code->for_each_scope(frame.site->at,
                                      [&](x64::CodePosition at) { return visit(frame.code->method_at(at), at.bci); });
  });
}

std::unordered_set<const CompiledCode*> Machine::code_in_use() {
  std::unordered_set<const CompiledCode*> codes(transfers.chosen().begin(), transfers.chosen().end());
  for_each_frame([&](const Frame& frame) { return codes.insert(frame.code), true; });
  return codes;
}

void Machine::on_exit() {
  has_exited = true;
  if (!interrupted) for_each_frame([](const Frame& frame) { return frame.note_leaving(), true; });
  runtime.state().last_java_sp = nullptr;
  outer_runs_.clear();
}

void Machine::publish_counts() {
  std::vector<Frame> active;
  for_each_frame([&](const Frame& frame) { return active.push_back(frame), true; });
  table.publish_counts(active);
}

}  // namespace mda::jit
