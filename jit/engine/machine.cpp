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
      tiers(options, runtime, compiler, table, *events, stubs.compile),
      transfers(table, tiers, stubs.enter_returned) {
  if (compiler.site_counters.counts_allocations) runtime.heap().observe(allocations);
}

// The collector reads this frame, with the registers that callers rely on, but not the large one of enter().
[[gnu::noinline]] uint64_t Machine::invoke(JavaMethod& method, std::span<const uint64_t> arguments) {
  __builtin_unwind_init();
  JavaThread& thread = JavaThread::current();
  const VmLock::Released unlocked;
  const uint64_t result = enter(thread, method, arguments);
  if (Object* thrown = std::exchange(thread.state.pending_exception, nullptr)) throw JavaException(thrown);
  return result;
}

[[gnu::noinline]] uint64_t Machine::enter(JavaThread& thread, JavaMethod& method,
                                          std::span<const uint64_t> arguments) const {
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

  const JavaRun run{thread.runs, thread.state.last_java_sp, __builtin_frame_address(0)};
  thread.runs = &run;
  const x64::EntryResult result = stubs.enter(entry);
  thread.state.last_java_sp = run.last_java_sp;
  thread.runs = run.outer;
  return ir::is_float(ir::type_of(signature.result())) ? std::bit_cast<uint64_t>(result.floating) : result.integer;
}

void Machine::walk_stack(const JavaThread& thread, const std::function<bool(JavaMethod&, int bci)>& visit) {
  table.for_each_frame(thread, [&](const Frame& frame) {
    return frame.code->for_each_scope(frame.site->at,
                                      [&](x64::CodePosition at) { return visit(frame.code->method_at(at), at.bci); });
  });
}

// Any word of a C++ frame may be a reference. Of a Java frame, only those that its site lists are.
void Machine::scan_stack(const JavaThread& thread, const void* top, const HeapOwner::VisitWords& visit) {
  const auto visit_between = [&](const void* first, const void* end) {
    if (first < end) visit({static_cast<const uint64_t*>(first), static_cast<const uint64_t*>(end)});
  };
  bool is_exact = !thread.has_native_roots;
  auto* stopped_at = static_cast<uint64_t*>(thread.state.last_java_sp);
  for (const JavaRun* run = thread.runs; run != nullptr; run = run->outer) {
    Frame frame = table.frame_at(stopped_at);
    // With the saved registers, and the arguments of a call that has not begun.
    if (!is_exact) visit_between(top, frame ? frame.words() + frame.code->outgoing_words : stopped_at);
    for (; frame; frame = table.caller_of(frame)) {
      for (const uint32_t place : frame.site->references.of(frame.code->references)) {
        if (place >= x64::reg_count)
          visit({frame.words() + (place - x64::reg_count), 1});
        else if (is_exact)
          visit({thread.java_registers + place, 1});
      }
    }
    is_exact = false;
    top = run->native_frames;
    stopped_at = static_cast<uint64_t*>(run->last_java_sp);
  }
  if (!is_exact) visit_between(top, thread.stack_bottom);
}

std::vector<Object*> Machine::reach_running_code() {
  std::vector<Object*> objects;
  for (const InstalledCode* code : tiers.code_in_use()) {
    objects.insert(objects.end(), code->objects.begin(), code->objects.end());
    for (const x64::ScopeRecord& scope : code->scopes)
      if (ClassRoots* roots = scope.method->holder->roots) roots->is_reached = true;
  }
  return objects;
}

void Machine::drop_dead_code(const std::unordered_set<const Object*>& dead) {
  table.for_each([&](InstalledCode& code) {
    if (std::ranges::any_of(code.objects, [&](const Object* object) { return dead.contains(object); }) ||
        std::ranges::any_of(code.scopes,
                            [](const x64::ScopeRecord& scope) { return scope.method->holder->is_unloaded(); }))
      tiers.invalidate(code);
  });
}

void Machine::publish_counts() {
  table.publish_counts();
  threads().counters.sum_all();
}

}  // namespace mda::jit
