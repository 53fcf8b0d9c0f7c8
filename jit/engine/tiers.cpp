// Which code each method runs, and when that changes.
#include <mda/jit/engine/tiers.h>
#include <mda/jit/profiling/method_names.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/objects/invariant.h>
#include <mda/layout/bytecode.h>

#include <fmt/core.h>

namespace mda::jit {
namespace {

using tiering::Trigger;

// Enough runs of a handler in first-tier code to profile it.
constexpr uint32_t entries_before_promotion = 200;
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

}  // namespace

uint32_t MethodRecord::osr_level() const {
  uint32_t level = 0;
  for (const auto& [entry, versions] : continuations)
    if (versions.best != nullptr) level = std::max<uint32_t>(level, level_of(versions.best->kind));
  return level;
}

TierControl::TierControl(const VmOptions& options, Compiler& compiler, CodeTable& table, EventProvider& events,
                         LowMemory& low, const void* compile_stub, CodeInUse code_in_use)
    : options_(options),
      compiler_(compiler),
      table_(table),
      events_(events),
      low_(low),
      compile_stub_(compile_stub),
      code_in_use_(std::move(code_in_use)),
      stress_(options.stress_seed.value_or(0) + 1) {
  compiler.make_room = [this](CodeKind kind) { return make_room(kind); };
}

MethodRecord& TierControl::record_for(JavaMethod& method) {
  if (method.compiled == nullptr)
    method.compiled =
        as_java_errors(method, [&]() -> MethodProfile* { return &records_.emplace_back(method, mdo_builder_, low_); });
  return MethodRecord::of(method);
}

CompiledCode& TierControl::install(const Compiler::Result& result) {
  for (Klass* klass : result.assumed_initialized)
    assume_initialized(*klass, result.code, [this, &code = result.code] { invalidate(code); });
  if (invalidated_bytes_ >= bytes_between_sweeps) free_dead_code();
  return result.code;
}

CompiledCode& TierControl::compile(JavaMethod& method, CodeKind kind, std::optional<ir::Continuation> continuation) {
  return install(as_java_errors(method, [&] { return compiler_.compile(method, kind, continuation); }));
}

void TierControl::compile_first(JavaMethod& method) {
  if (method.native == nullptr && method.code.bytes.empty()) throw JavaException(make_missing_body(method));
  MethodRecord* record = method.native == nullptr ? &record_for(method) : nullptr;
  CompiledCode& code = compile(method, CodeKind::first);
  if (record != nullptr) record->start.first = &code;
  method.entry = code.start;
}

// First code is always right, so a failure here costs only speed.
void TierControl::promote(MethodRecord& record, Versions& versions, std::optional<ir::Continuation> continuation) {
  const bool speculates = options_.tiers == Tiers::tiered && !record.barred;
  try {
    versions.best =
        &install(compiler_.compile(record.method, speculates ? CodeKind::optimized : CodeKind::hot, continuation));
    record.was_hot = true;
  } catch (const CodeCacheFull&) {
    versions.retry_after = freed_bytes_ + bytes_between_sweeps;
  } catch (const std::exception&) {
    if (options_.verify_ir) throw;
    versions.retry_after = UINT64_MAX;
  }
}

void TierControl::choose_entry(MethodRecord& record) const {
  const CompiledCode* code = record.start.best != nullptr ? record.start.best : record.start.first;
  record.method.entry = code != nullptr ? code->start : compile_stub_;
}

// A barred method is asked about as though it were not: it then gets hot baseline code.
bool TierControl::is_hot(const MethodRecord& record, Trigger trigger) const {
  const tiering::MethodState state{.profile = &record.data,
                                   .level = tiering::profiled,
                                   .invocations = *record.invocations(),
                                   .backedges = *record.backedges(),
                                   .bytecode_size = static_cast<uint32_t>(record.method.code.bytes.size()),
                                   .osr_level = trigger == Trigger::call ? record.osr_level() : 0};
  return record.barred || options_.policy->decide(state, trigger).level == tiering::optimized;
}

void TierControl::on_call_notification(JavaMethod& method) {
  MethodRecord& record = MethodRecord::of(method);
  if (record.start.best != nullptr || !may_promote(record.start) || !is_hot(record, Trigger::call)) return;
  promote(record, record.start);
  choose_entry(record);
}

bool TierControl::on_loop_notification(JavaMethod& method, uint32_t bci) {
  MethodRecord& record = MethodRecord::of(method);
  const auto known = record.continuations.find({bci, false});
  const Versions loop = known != record.continuations.end() ? known->second : Versions{};
  const bool moves = loop.best != nullptr || (may_promote(loop) && is_hot(record, Trigger::loop));
  // A method that has been called once may well never be called again.
  if (*record.invocations() > 1) on_call_notification(method);
  return moves;
}

CompiledCode& TierControl::code_for(JavaMethod& method, const ir::Continuation& continuation) {
  using Cause = ir::Continuation::Cause;
  MethodRecord& record = MethodRecord::of(method);
  Versions& versions = record.continuations[{continuation.bci, continuation.in_call}];
  if (continuation.cause != Cause::deoptimization) {
    const bool is_due =
        continuation.cause == Cause::hot_loop || (++versions.entries > entries_before_promotion && record.was_hot);
    if (versions.best == nullptr && is_due && may_promote(versions)) promote(record, versions, continuation);
    if (versions.best != nullptr) return *versions.best;
  }
  if (versions.first == nullptr) versions.first = &compile(method, CodeKind::first, continuation);
  return *versions.first;
}

void TierControl::invalidate(CompiledCode& code) {
  if (!std::exchange(code.is_valid, false)) return;
  invalid_.push_back(&code);
  invalidated_bytes_ += code.size;
  if (code.root().native != nullptr) return void(code.root().entry = compile_stub_);
  MethodRecord& record = MethodRecord::of(code.root());
  const auto drop = [&](Versions& versions) {
    if (versions.first == &code) versions.first = nullptr;
    if (versions.best == &code) versions = {versions.first};
  };
  drop(record.start);
  for (auto& [entry, versions] : record.continuations) drop(versions);
  choose_entry(record);
}

// Returns whether it found any.
bool TierControl::free_dead_code() {
  invalidated_bytes_ = 0;
  if (invalid_.empty()) return false;
  const auto in_use = code_in_use_();
  std::erase_if(assumptions_,
                [&](const Assumption& each) { return !each.code->is_valid && !in_use.contains(each.code); });
  return std::erase_if(invalid_, [&](CompiledCode* code) {
           if (in_use.contains(code)) return false;
           freed_bytes_ += code->size;
           table_.remove(*code);
           return true;
         }) != 0;
}

// There is no interpreter, so first code must fit. All other code then goes, and what is still needed comes back.
bool TierControl::make_room(CodeKind kind) {
  if (free_dead_code()) return true;
  if (kind != CodeKind::first) return false;
  table_.for_each([&](CompiledCode& code) { invalidate(code); });
  return free_dead_code();
}

void TierControl::on_failed_guess(const Frame& frame) {
  CompiledCode& code = *frame.code;
  const x64::Site& site = *frame.site;
  MethodRecord& root = MethodRecord::of(code.root());
  if (site.guess != Guess::stress)
    MethodRecord::of(code.method_at(site.origin)).note_failure(site.origin.bci, site.guess);
  const bool ends_code = code.kind == CodeKind::optimized ? judge_deoptimization(frame) : site.guess != Guess::stress;
  if (site.guess == Guess::stress)
    *compiler_.stress_countdown = static_cast<int32_t>(stress_() % (2U << stress_() % 14));
  if (!ends_code || !code.is_valid) return;
  ++root.recompilations;
  if (code.kind == CodeKind::hot) root.data.reset_start_values();
  invalidate(code);
}

bool TierControl::judge_deoptimization(const Frame& frame) {
  const CompiledCode& code = *frame.code;
  const x64::Site& site = *frame.site;
  JavaMethod& method = code.method_at(site.origin);
  const DeoptReason reason = reason_for(site.guess);
  const tiering::TrapAction action = site.guess == Guess::stress     ? tiering::TrapAction::none
                                     : site.guess == Guess::unlinked ? tiering::TrapAction::reinterpret
                                     : fails_for_good(site.guess)    ? tiering::TrapAction::make_not_entrant
                                                                     : tiering::usual_action(reason);
  MethodRecord& root = MethodRecord::of(code.root());
  const tiering::TrapDecision decision =
      tiering::handle_trap(*options_.policy, MethodRecord::of(method).data, root.data,
                           {site.origin.bci, reason, action, code.is_continuation, code.is_valid});
  root.barred |= decision.bar;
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

void TierControl::assume_initialized(Klass& klass, const CompiledCode& code, std::function<void()> undo) {
  if (!klass.is_initialized()) assumptions_.push_back({&klass, &code, std::move(undo)});
}

void TierControl::check_initializers() {
  std::erase_if(assumptions_, [](const Assumption& assumption) {
    if (assumption.klass->state == Klass::State::failed) assumption.undo();
    return assumption.klass->state != Klass::State::initializing;
  });
}

}  // namespace mda::jit
