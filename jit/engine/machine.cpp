// Calls into compiled code, and walks its frames.
#include <mda/jit/frontend/parser.h>
#include <mda/jit/engine/machine.h>
#include <mda/jit/runtime/exceptions.h>

#include <bit>

namespace mda::jit {

Machine::Machine(VmOptions vm_options)
    : options(std::move(vm_options)),
      runtime(options.runtime, *this),
      backend(trap_handlers(), options.perf_map),
      events(options.compiler_events ? std::make_unique<EventLog>() : std::make_unique<EventProvider>()),
      compiler(options, backend, table, *events),
      tiers(options, compiler, *events, backend.stubs().compile),
      transfers(table, tiers, backend.stubs().enter_returned) {
  catch_null_faults();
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
  const x64::EntryResult result = backend.stubs().enter(entry);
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
    return frame.for_each_position([&](x64::CodePosition at) { return visit(frame.code->method_at(at), at.bci); });
  });
}

void Machine::on_exit() {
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
