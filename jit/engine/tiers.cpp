// Which code each method runs, and when that changes.
#include <mda/jit/frontend/bytecode_map.h>
#include <mda/jit/engine/profile_export.h>
#include <mda/jit/runtime/exceptions.h>
#include <mda/jit/runtime/runtime.h>
#include <mda/jit/engine/tiers.h>

#include <fmt/core.h>

namespace mda::jit {
namespace {

using CodeKind;
using tiering::Trigger;

// Enough runs of a handler in first-tier code to profile it.
constexpr uint32_t entries_before_promotion = 200;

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

Versions& versions_of(const JavaMethod& method, const ir::Continuation& continuation) {
  return MethodRecord::of(method).continuations[{continuation.bci, continuation.in_call}];
}

}  // namespace

uint32_t MethodRecord::osr_level() const {
  uint32_t level = 0;
  for (const auto& [entry, versions] : continuations)
    if (versions.best != nullptr) level = std::max<uint32_t>(level, level_of(versions.best->tier));
  return level;
}

TierControl::TierControl(const VmOptions& options, Compiler& compiler, EventProvider& events, const void* compile_stub)
    : options_(options),
      compiler_(compiler),
      events_(events),
      compile_stub_(compile_stub),
      stress_(options.stress_seed.value_or(0) + 1) {}

MethodRecord& TierControl::record_for(JavaMethod& method) {
  if (method.compiled == nullptr)
    method.compiled =
        as_java_errors(method, [&]() -> MethodProfile* { return &records_.emplace_back(method, mdo_builder_); });
  return MethodRecord::of(method);
}

CompiledCode& TierControl::compile(JavaMethod& method, CodeKind tier, std::optional<ir::Continuation> continuation) {
  const Compiler::Result result = as_java_errors(method, [&] { return compiler_.compile(method, tier, continuation); });
  for (Klass* klass : result.assumed_initialized)
    assume_initialized(*klass, [this, &code = result.code] { invalidate(code); });
  if (tier != CodeKind::first) MethodRecord::of(method).was_hot = true;
  return result.code;
}

void TierControl::compile_first(JavaMethod& method) {
  if (method.native == nullptr && method.code.bytes.empty()) throw JavaException(make_missing_body(method));
  MethodRecord* record = method.native == nullptr ? &record_for(method) : nullptr;
  CompiledCode& code = compile(method, CodeKind::first);
  if (record != nullptr) record->start.first = &code;
  method.entry = code.start;
}

CodeKind TierControl::top_tier(const MethodRecord& record) const {
  return options_.tiers == Tiers::tiered && !record.barred ? CodeKind::optimized : CodeKind::hot;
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
  if (record.start.best != nullptr || !is_hot(record, Trigger::call)) return;
  record.start.best = &compile(method, top_tier(record));
  method.entry = record.start.best->start;
}

bool TierControl::on_loop_notification(JavaMethod& method, uint32_t bci) {
  MethodRecord& record = MethodRecord::of(method);
  const auto known = record.continuations.find({bci, false});
  const bool moves =
      (known != record.continuations.end() && known->second.best != nullptr) || is_hot(record, Trigger::loop);
  // A method that has been called once may well never be called again.
  if (*record.invocations() > 1) on_call_notification(method);
  return moves;
}

const void* TierControl::hot_loop_code(JavaMethod& method, const ir::Continuation& continuation) {
  Versions& versions = versions_of(method, continuation);
  if (versions.best == nullptr) versions.best = &compile(method, top_tier(MethodRecord::of(method)), continuation);
  return versions.best->start;
}

const void* TierControl::first_tier_code(JavaMethod& method, const ir::Continuation& continuation) {
  Versions& versions = versions_of(method, continuation);
  if (versions.first == nullptr) versions.first = &compile(method, CodeKind::first, continuation);
  return versions.first->start;
}

const void* TierControl::code_after_exception(JavaMethod& method, const ir::Continuation& continuation) {
  Versions& versions = versions_of(method, continuation);
  if (versions.best != nullptr) return versions.best->start;
  const bool promoted = ++versions.entries > entries_before_promotion && MethodRecord::of(method).was_hot;
  return promoted ? hot_loop_code(method, continuation) : first_tier_code(method, continuation);
}

void TierControl::invalidate(CompiledCode& code) {
  if (!std::exchange(code.is_valid, false)) return;
  MethodRecord& record = MethodRecord::of(code.root());
  const auto drop = [&](Versions& versions) {
    if (versions.first == &code) versions.first = nullptr;
    if (versions.best == &code) versions = {versions.first};
  };
  drop(record.start);
  for (auto& [entry, versions] : record.continuations) drop(versions);
  const CompiledCode* entry = record.start.best != nullptr ? record.start.best : record.start.first;
  record.method.entry = entry != nullptr ? entry->start : compile_stub_;
}

void TierControl::on_failed_guess(const Frame& frame) {
  CompiledCode& code = *frame.code;
  const x64::Site& site = *frame.site;
  MethodRecord& root = MethodRecord::of(code.root());
  if (is_remembered(site.guess) || site.trap != ir::TrapKind::deoptimize)
    MethodRecord::of(code.method_at(site.origin)).note_failure(site.origin.bci, site.guess);
  const bool ends_code = code.tier == CodeKind::optimized ? judge_deoptimization(frame) : site.guess != Guess::stress;
  if (site.guess == Guess::stress)
    *compiler_.stress_countdown = static_cast<int32_t>(stress_() % (2U << stress_() % 14));
  if (!ends_code || !code.is_valid) return;
  ++root.recompilations;
  if (code.tier == CodeKind::hot) root.data.reset_start_values();
  invalidate(code);
}

bool TierControl::judge_deoptimization(const Frame& frame) {
  const CompiledCode& code = *frame.code;
  const x64::Site& site = *frame.site;
  JavaMethod& method = code.method_at(site.origin);
  const DeoptReason reason = reason_for(site.guess);
  const tiering::TrapAction action = site.guess == Guess::stress     ? tiering::TrapAction::none
                                     : site.guess == Guess::unlinked ? tiering::TrapAction::reinterpret
                                     : is_remembered(site.guess)     ? tiering::TrapAction::make_not_entrant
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

void TierControl::assume_initialized(Klass& klass, std::function<void()> undo) {
  if (!klass.is_initialized()) assumptions_.emplace_back(&klass, std::move(undo));
}

void TierControl::check_initializers() {
  std::erase_if(assumptions_, [](const auto& assumption) {
    if (assumption.first->state == Klass::State::failed) assumption.second();
    return assumption.first->state != Klass::State::initializing;
  });
}

}  // namespace mda::jit
