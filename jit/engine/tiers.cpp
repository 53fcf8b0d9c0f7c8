// Which code each method runs, and when that changes.
#include <mda/jit/engine/tiers.h>
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/linker.h>
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/jit/runtime/objects/pages.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/layout/bytecode.h>
#include <mda/profile/support/log.h>

#include <fmt/core.h>

namespace mda::jit {
namespace {

using tiering::Trigger;

// Enough runs of a handler in first-tier code to profile it.
constexpr uint32_t entries_before_promotion = 200;
constexpr uint32_t most_refinements = 12;  // of one method
// A training that has misled this often is no reason to hurry.
constexpr uint32_t most_early_recompilations = 3;
// A method with fewer calls may never be called again.
constexpr uint64_t fewest_calls_for_a_path = 8;
constexpr size_t methods_between_preparations = 256;  // which fill less than a huge page
// Dead code is looked for each time that this much has been invalidated, since that takes a walk of the stack.
constexpr uint64_t bytes_between_sweeps = 256 << 10;

// Bad bytecode is the program's to deal with.
template <class Work>
decltype(auto) as_java_errors(const JavaMethod& method, Work&& work) {
  try {
    return work();
  } catch (const ClassFormatError& error) {
    throw_java("java/lang/ClassFormatError", fmt::format("{} in {}", error.what(), method.java_name()));
  } catch (const BadInput& error) {
    throw_java("java/lang/VerifyError", fmt::format("{} in {}", error.what(), method.java_name()));
  }
}

// No Java may run while frames unwind, so a loader is asked beforehand for the classes that a method catches.
void resolve_catch_types(const JavaMethod& method) {
  for (size_t i = 0; method.holder->loader != nullptr && i < method.code.handler_count(); ++i) {
    try {
      if (const uint16_t type = method.code.handler(i).catch_type) resolve_class(*method.holder, type);
    } catch (const JavaException& failure) {
      if (!is_instance(failure.throwable, "java/lang/LinkageError")) throw;  // else nothing of that class can be thrown
    }
  }
}

// A tenth of a warm-up would go to the first touch of its memory, while the other core is idle.
void prepare_memory() {
  const JavaThread& thread = JavaThread::current();
  char* cells = std::to_address(threads().counters.memory().used().end());
  populate_soon({page_after_malloc(), page_after(std::to_address(runtime().low().used().end())), page_after(cells),
                 page_after(thread.state.allocation_top),
                 page_after(thread.index == 0 ? &Counters::in_copy(*cells, thread.copy) : cells)});
}

PathKey path_to(const InstalledCode& code, x64::CodePosition call) {
  PathKey key;
  code.for_each_scope(call, [&](x64::CodePosition at) { return key.add(code.method_at(at), at.bci), true; });
  return key;
}

// Other threads call through it without the lock.
void publish_entry(JavaMethod& method, const void* entry) {
  std::atomic_ref{method.entry}.store(entry, std::memory_order_release);
}

}  // namespace

tiering::TrapAction action_for(Guess guess) {
  using enum tiering::TrapAction;
  if (guess == Guess::stress || guess == Guess::unlinked) return guess == Guess::stress ? none : reinterpret;
  return fails_for_good(guess) ? make_not_entrant : tiering::usual_action(reason_for(guess));
}

uint32_t MethodRecord::osr_level() const {
  uint32_t level = 0;
  for (const auto& [entry, versions] : continuations)
    if (versions.best != nullptr && versions.best->osr_bci)
      level = std::max<uint32_t>(level, level_of(versions.best->kind));
  return level;
}

TierControl::TierControl(const VmOptions& options, Runtime& runtime, Compiler& compiler, CodeTable& table,
                         EventProvider& events, const void* compile_stub)
    : options_(options),
      compiler_(compiler),
      table_(table),
      events_(events),
      compile_stub_(compile_stub),
      queue_(runtime),
      stress_(options.stress_seed.value_or(0) + 1) {
  compiler.make_room = [this](CodeKind kind) { return make_room(kind); };
  if (options.expects_snapshot) descriptions_.emplace();
  if (options.training) training_.emplace(*options.training);
  threads().on_parallel = [this] { check_initializers(); };
}

MethodRecord& TierControl::record_for(JavaMethod& method) {
  if (method.compiled != nullptr) return MethodRecord::of(method);
  MethodRecord& record = as_java_errors(
      method, [&]() -> MethodRecord& { return records_.emplace_back(method, mdo_builder_, threads().counters); });
  method.compiled = static_cast<MethodProfile*>(&record);
  if (records_.size() % methods_between_preparations == 0 && records_.size() > methods_between_preparations)
    prepare_memory();
  if (descriptions_) descriptions_->add(method);
  if (training_) record.trained = training_->profile_of(method, record.data, *options_.policy);
  return record;
}

// Null if what the code assumes has changed since it was parsed.
InstalledCode* TierControl::install(const Compiler::Result& result) {
  InstalledCode& code = result.code;
  for (Klass* klass : result.assumed_initialized)
    if (!assume_initialized(*klass, code, [this, &code] { invalidate(code); })) invalidate(code);
  InstalledCode* installed = code.is_valid ? &code : nullptr;
  if (invalidated_bytes_ >= bytes_between_sweeps) free_dead_code();
  return installed;
}

InstalledCode& TierControl::compile(JavaMethod& method, CodeKind kind, std::optional<ir::Continuation> continuation) {
  for (;;)
    if (InstalledCode* code =
            install(as_java_errors(method, [&] { return compiler_.compile(method, kind, continuation); })))
      return *code;
}

const void* TierControl::compile_first(JavaMethod& method) {
  if (const auto prerequisite = method.prerequisite; prerequisite != nullptr && prerequisite())
    method.prerequisite = nullptr;
  resolve_catch_types(method);
  if ((method.flags & access::native) != 0 && method.native == nullptr) runtime().library().link_native(method);
  if (method.entry != compile_stub_) return method.entry;  // another thread was quicker
  if (method.native != nullptr) return publish_entry(method, compile(method, CodeKind::first).start), method.entry;
  if (method.code.bytes.empty()) throw JavaException(make_missing_body(method));
  MethodRecord& record = record_for(method);
  if (record.start.first == nullptr) record.start.first = &compile(method, CodeKind::first);
  choose_entry(record);
  return record.start.first->start;
}

void TierControl::promote(MethodRecord& record, Versions& versions, std::optional<ir::Continuation> continuation,
                          bool is_early) {
  versions.heat = *record.invocations() + *record.backedges();
  if (options_.compiles_in_background) {
    std::vector<ir::Type> slots;
    if (continuation) slots.assign(continuation->slots.begin(), continuation->slots.end());
    versions.is_queued = queue_.add(
        [=, this, &record, &versions]() mutable {
          if (continuation) continuation->slots = slots;
          compile_best(record, versions, continuation, {true, is_early});
          versions.is_queued = false;
          record.awaits_compiler = record.start.is_queued;
        },
        record);
    record.awaits_compiler = record.start.is_queued;
  }
  if (!versions.is_queued) compile_best(record, versions, continuation, {false, is_early});
}

// First code is always right, so a failure here costs only speed.
void TierControl::compile_best(MethodRecord& record, Versions& versions, std::optional<ir::Continuation> continuation,
                               Compiler::Manner manner) {
  const Heap::KeepClasses meanwhile{runtime().heap(), manner.in_background};
  if (record.method.holder->is_unloaded()) return;
  try {
    InstalledCode* code = install(compiler_.compile(record.method, best_kind(record), continuation, manner));
    if (InstalledCode* replaced = std::exchange(versions.best, code)) invalidate(*replaced);
    record.was_hot = true;
    choose_entry(record);
  } catch (const ir::NotReady&) {
    versions.early_from = 2 * versions.heat;
  } catch (const CodeCacheFull&) {
    versions.retry_after = freed_bytes_ + bytes_between_sweeps;
  } catch (const std::exception&) {
    if (options_.verify_ir) throw;
    versions.retry_after = UINT64_MAX;
  }
}

void TierControl::choose_entry(MethodRecord& record) const {
  const InstalledCode* code = record.start.best != nullptr ? record.start.best : record.start.first;
  publish_entry(record.method, code != nullptr && record.method.prerequisite == nullptr ? code->start : compile_stub_);
}

// A barred method is asked about as though it were not: it then gets hot baseline code.
bool TierControl::is_hot(const MethodRecord& record, Trigger trigger) const {
  // Hot baseline code is of level 3, but stands for what the policy has asked of level 4.
  const bool has_hot_loop = trigger == Trigger::call && record.osr_level() != 0;
  const tiering::MethodState state{.profile = &record.data,
                                   .level = tiering::profiled,
                                   .invocations = *record.invocations(),
                                   .backedges = *record.backedges(),
                                   .bytecode_size = static_cast<uint32_t>(record.method.code.bytes.size()),
                                   .osr_level = has_hot_loop ? tiering::optimized : tiering::interpreted};
  return record.barred || options_.policy->decide(state, trigger).level == tiering::optimized;
}

bool TierControl::was_hot_in_training(const MethodRecord& record, const Versions& versions, Trigger trigger) const {
  return record.trained && (trigger == Trigger::call ? record.trained->is_hot : record.trained->has_hot_loop) &&
         versions.heat >= versions.early_from && record.recompilations < most_early_recompilations &&
         Speculation{best_kind(record), options_.policy->thresholds(), &record}.is_ready(record);
}

void TierControl::consider(MethodRecord& record, Versions& versions, std::optional<ir::Continuation> loop) {
  if (versions.best != nullptr) return;
  record.refresh();
  versions.heat = *record.invocations() + *record.backedges();
  if (!may_promote(versions)) return;
  const Trigger trigger = loop ? Trigger::loop : Trigger::call;
  if (const bool is_due = is_hot(record, trigger); is_due || was_hot_in_training(record, versions, trigger))
    promote(record, versions, loop, !is_due);
}

void TierControl::on_call_notification(JavaMethod& method) {
  MethodRecord& record = MethodRecord::of(method);
  consider(record, record.start);
}

bool TierControl::on_loop_notification(JavaMethod& method, const ir::Continuation& loop) {
  MethodRecord& record = MethodRecord::of(method);
  Versions& versions = record.continuations[{loop.bci, false}];
  record.refresh();
  // A method that has been called once may well never be called again.
  if (*record.invocations() > 1) consider(record, record.start);
  consider(record, versions, loop);
  return versions.best != nullptr;
}

bool TierControl::on_sample(const Frame& frame, Sampler& sampler, const Klass& klass) {
  // A fixed period could keep meeting the same class of a cycle.
  constexpr uint32_t longest_cycle = 64;
  JavaThread::current().count(*sampler.calls, sampling_() % longest_cycle);
  InstalledCode& code = *frame.code;
  MethodRecord& root = MethodRecord::of(code.root());
  if (sampler.outdates_code(klass) && code.is_valid && root.refinements < most_refinements &&
      (code.is_continuation || !root.start.is_queued)) {
    ++root.refinements;
    code.is_continuation ? invalidate(code) : promote(root, root.start);
  }
  if (sampler.path->is_mixed()) promote_caller(frame);
  return code.osr_bci && !code.is_valid;
}

// A helper that loops is hot long before its callers are, and only within each of them can it see fewer classes.
void TierControl::promote_caller(const Frame& frame) {
  const Frame caller = table_.caller_of(frame);
  if (!caller || caller.code->kind != CodeKind::first || caller.method().native != nullptr ||
      frame.code->root().code.bytes.size() > options_.policy->thresholds().FreqInlineSize)
    return;
  MethodRecord& record = MethodRecord::of(caller.method());
  if (may_promote(record.start) && (record.refresh(), *record.invocations() >= fewest_calls_for_a_path))
    promote(record, record.start);
}

InstalledCode& TierControl::code_for(JavaMethod& method, const ir::Continuation& continuation) {
  using Cause = ir::Continuation::Cause;
  MethodRecord& record = MethodRecord::of(method);
  Versions& versions = record.continuations[{continuation.bci, continuation.in_call}];
  if (continuation.cause == Cause::exception && ++versions.entries > entries_before_promotion && record.was_hot &&
      may_promote(versions))
    promote(record, versions, continuation);
  if (versions.best != nullptr && continuation.cause != Cause::deoptimization) return *versions.best;
  if (versions.first == nullptr) versions.first = &compile(method, CodeKind::first, continuation);
  return *versions.first;
}

void TierControl::invalidate(InstalledCode& code) {
  if (!std::exchange(code.is_valid, false)) return;
  ++table_.version;
  invalid_.push_back(&code);
  invalidated_bytes_ += code.size;
  if (code.root().native != nullptr) return publish_entry(code.root(), compile_stub_);
  MethodRecord& record = MethodRecord::of(code.root());
  const auto drop = [&](Versions& versions) {
    if (versions.first == &code) versions.first = nullptr;
    if (versions.best == &code) versions = {versions.first};
  };
  drop(record.start);
  for (auto& [entry, versions] : record.continuations) drop(versions);
  choose_entry(record);
}

std::unordered_set<const InstalledCode*> TierControl::code_in_use() const {
  std::unordered_set<const InstalledCode*> in_use;
  for (const JavaThread* thread : threads().all())
    table_.for_each_frame(*thread, [&](const Frame& frame) { return in_use.insert(frame.code), true; });
  return in_use;
}

// Returns whether it found any.
bool TierControl::free_dead_code() {
  invalidated_bytes_ = 0;
  if (invalid_.empty()) return false;
  const uint64_t freed_before = freed_bytes_;
  threads().stop_the_world([&] {
    std::unordered_set<const InstalledCode*> in_use = code_in_use();
    in_use.insert(chosen.begin(), chosen.end());
    std::erase_if(assumptions_,
                  [&](const Assumption& each) { return !each.code->is_valid && !in_use.contains(each.code); });
    std::erase_if(invalid_, [&](InstalledCode* code) {
      if (in_use.contains(code)) return false;
      freed_bytes_ += code->size;
      table_.remove(*code);
      return true;
    });
  });
  return freed_bytes_ != freed_before;
}

// There is no interpreter, so first code must fit. All other code then goes, and what is still needed comes back.
bool TierControl::make_room(CodeKind kind) {
  if (free_dead_code()) return true;
  ++cache_fills_;
  if (kind != CodeKind::first) return false;
  table_.for_each([&](InstalledCode& code) { invalidate(code); });
  return free_dead_code();
}

void TierControl::on_failed_guess(const Frame& frame) {
  InstalledCode& code = *frame.code;
  const x64::Site& site = *frame.site;
  MethodRecord& root = MethodRecord::of(code.root());
  root.refresh();
  MethodRecord& guesser = MethodRecord::of(code.method_at(site.origin));
  if (site.guess == Guess::class_on_path)
    guesser.paths[path_to(code, site.origin).hash].note_miss();
  else if (site.guess != Guess::stress)
    guesser.note_failure(site.origin.bci, site.guess);
  const bool ends_code = code.kind == CodeKind::optimized ? judge_deoptimization(frame) : site.guess != Guess::stress;
  MDA_LOG(deopt, "#{} {}: {} at bci {} of {}; the code {}", code.id, reference_to(code.root()).qualified_name(),
          name(reason_for(site.guess)), site.origin.bci, reference_to(code.method_at(site.origin)).qualified_name(),
          ends_code ? "is thrown away" : "stays");
  if (site.guess == Guess::stress)
    JavaThread::current().state.stress_countdown = static_cast<int32_t>(stress_() % (2U << stress_() % 14));
  if (!ends_code || !code.is_valid) return;
  ++root.recompilations;
  if (code.kind == CodeKind::hot) root.data.reset_start_values();
  invalidate(code);
}

bool TierControl::judge_deoptimization(const Frame& frame) {
  const InstalledCode& code = *frame.code;
  const x64::Site& site = *frame.site;
  JavaMethod& method = code.method_at(site.origin);
  const DeoptReason reason = reason_for(site.guess);
  const tiering::TrapAction action = action_for(site.guess);
  MethodRecord& root = MethodRecord::of(code.root());
  const tiering::TrapDecision decision =
      tiering::handle_trap(*options_.policy, MethodRecord::of(method).data, root.data,
                           {site.origin.bci, reason, action, code.is_continuation, code.is_valid});
  root.barred |= decision.bar;
  ++deoptimizations_;
  events_.report_deoptimization([&] {
    const std::string_view instruction = name(decode(method.code.bytes, site.origin.bci).opcode);
    return Deoptimization{code.id,
                          std::string{compiler_name},
                          code_site(method, site.origin.bci),
                          std::string{instruction},
                          std::string{name(reason)},
                          std::string{name(action)}};
  });
  return decision.invalidate;
}

bool TierControl::assume_initialized(Klass& klass, const InstalledCode& code, std::function<void()> undo) {
  if (klass.is_initialized() || code.root().initializes(klass)) return true;
  if (klass.state == Klass::State::failed || threads().is_parallel()) return false;
  assumptions_.push_back({&klass, &code, std::move(undo)});
  return true;
}

void TierControl::check_initializers() {
  std::erase_if(assumptions_, [](const Assumption& assumption) {
    if (assumption.klass->state == Klass::State::initializing && !threads().is_parallel()) return false;
    if (!assumption.klass->is_initialized()) assumption.undo();
    return true;
  });
}

}  // namespace mda::jit
