// Matches methods by name and loader, and gathers what each copy of a method did with a site.
#include <fmt/core.h>
#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/support/text.h>

#include <algorithm>

namespace mda {

CodeIndex::CodeIndex(const Snapshot& snapshot) : snapshot_(snapshot) {
  if (!snapshot.code) return;
  const auto hash = [](const auto& method) {
    constexpr std::hash<std::string> of;
    return (of(method.class_name) * 31 + of(method.name)) * 31 + of(method.descriptor);
  };
  std::unordered_multimap<size_t, const Method*> by_hash(snapshot.methods.size());
  for (const Method& method : snapshot.methods) by_hash.emplace(hash(method), &method);
  for (const CodeMethod& wanted : snapshot.code->methods) {
    const auto [first, end] = by_hash.equal_range(hash(wanted));
    const auto found = std::find_if(first, end, [&](const auto& each) {
      const Method& method = *each.second;
      return method.name == wanted.name && method.class_name == wanted.class_name &&
             method.descriptor == wanted.descriptor && method.loader == wanted.loader;
    });
    profiles_.push_back(found == end ? nullptr : found->second);
  }
  if (is_under_way(*snapshot.code)) return;  // no method has code from it
  for (const CompiledMethod& code : snapshot.code->compilations) {
    if (const Method* method = profile_of(code.method)) uses_[method].compilations.push_back(&code);
    for (uint32_t scope = 0; code.in_use && scope < code.scopes.size(); ++scope)
      if (const Method* method = profile_in(code, scope)) uses_[method].copies.push_back({&code, scope});
  }
}

std::optional<uint32_t> CodeIndex::line_at(const CompiledMethod& code, uint32_t scope, uint32_t bci) const {
  const Method* method = profile_in(code, scope);
  return method ? method->line_at(bci) : std::nullopt;
}

std::optional<std::string> CodeIndex::target_of(const CompiledMethod& code, const CompiledCall& call) const {
  if (call.target && snapshot_.code) return snapshot_.code->methods[*call.target].signature();
  const Method* caller = profile_in(code, call.scope);
  return std::optional<std::string>{caller ? caller->reference_at(call.bci) : std::nullopt};
}

std::span<const CompiledMethod* const> CodeIndex::compilations_of(const Method& method) const {
  const auto found = uses_.find(&method);
  return found == uses_.end() ? std::span<const CompiledMethod* const>{} : found->second.compilations;
}

std::span<const MethodCopy> CodeIndex::copies_of(const Method& method) const {
  const auto found = uses_.find(&method);
  return found == uses_.end() ? std::span<const MethodCopy>{} : found->second.copies;
}

SiteFate CodeIndex::fate_of(const Method& method, const Record& call) const {
  SiteFate fate;
  if (!snapshot_.code || !snapshot_.code->lists_calls) return fate;
  const uint32_t bci = call.bci();
  for (const MethodCopy& copy : copies_of(method)) fate.level = std::max(fate.level, copy.code->level);
  for (const MethodCopy& copy : copies_of(method)) {
    if (copy.code->level != fate.level) continue;
    const size_t earlier_calls = fate.calls.size();
    for (const CompiledCall& each : copy.code->calls)
      if (each.scope == copy.scope && each.bci == bci) fate.calls.push_back({copy.code, &each});
    const bool is_inlined = std::ranges::any_of(std::span{copy.code->scopes}.subspan(copy.scope + 1), [&](auto& each) {
      return each.caller == copy.scope && each.bci == bci;
    });
    ++fate.copies;
    if (is_inlined)
      ++fate.inlined;
    else if (fate.calls.size() == earlier_calls)
      ++(call.execution_count() == 0u && fate.level == tiering::optimized ? fate.left_out : fate.no_call);
  }
  return fate;
}

std::string describe_reason(const CompiledCode& code, const CompiledCall& call) {
  std::string text{call.why == CallReason::unknown ? "reason unknown" : name(call.why)};
  std::ranges::replace(text, '_', ' ');
  if (!call.limit) return text;
  const InlineLimit& limit = code.limits[*call.limit];
  return fmt::format("{}: {} {}, {} is {}", text, grouped(uint64_t{call.figure}), limit.quantity, limit.flag,
                     grouped(uint64_t{limit.value}));
}

std::string describe_call(const CompiledCode& code, const CompiledCall& call) {
  const std::string reason = describe_reason(code, call);
  std::string text{call.dispatch == Dispatch::clean ? "virtual" : name(call.dispatch)};
  if (text == reason) return text;
  if (call.dispatch != Dispatch::direct && call.dispatch != Dispatch::clean) text += " cache";
  return text + (call.linked ? "; " : ", not linked; ") + reason;
}

std::string describe_fate(const CompiledCode& code, const SiteFate& fate) {
  std::vector<std::pair<std::string, uint32_t>> parts{{"inlined", fate.inlined},
                                                      {"no call, so presumably inlined", fate.no_call},
                                                      {"left out, as never run", fate.left_out}};
  for (const SiteFate::Call& each : fate.calls) {
    const std::string text = fmt::format("call ({})", describe_call(code, *each.call));
    const auto known = std::ranges::find(parts, text, &decltype(parts)::value_type::first);
    ++(known != parts.end() ? *known : parts.emplace_back(text, 0)).second;
  }
  std::string text;
  for (const auto& [part, count] : parts)
    if (count != 0)
      text += fmt::format("{} {}{}", text.empty() ? fmt::format("level {}:", fate.level) : ";", part,
                          fate.copies > 1 ? fmt::format(" in {} of {} copies", count, fate.copies) : "");
  return text;
}

std::string optimizer_name(const Snapshot& snapshot) { return snapshot.flag("UseJVMCICompiler") == 1 ? "jvmci" : "c2"; }

Compilation as_event(const Snapshot& snapshot, const CompiledCode& code, const CompiledMethod& compilation) {
  return {.compile_id = compilation.id,
          .method = code.methods[compilation.method],
          .compiler = compilation.level == tiering::optimized ? optimizer_name(snapshot) : "c1",
          .level = saturate<uint16_t>(compilation.level),
          .succeeded = true,
          .osr_bci = compilation.osr_bci,
          .code_size = compilation.size,
          .is_timed = false,
          .has_inlined_bytes = false};
}

std::optional<CompilerEvents> known_compiler_events(const Snapshot& snapshot) {
  if (snapshot.events.compiler || !snapshot.code || is_under_way(*snapshot.code)) return snapshot.events.compiler;
  CompilerEvents events = snapshot.code->recent_events;
  events.start_epoch_ns = saturate<uint64_t>(snapshot.process.started_ms.value_or(0)) * 1'000'000;
  const std::vector<Compilation> timed = std::exchange(events.compilations, {});
  for (const CompiledMethod& each : snapshot.code->compilations) {
    if (each.level == tiering::interpreted) continue;  // no compiler makes a native method's wrapper
    const auto found = std::ranges::find(timed, each.id, &Compilation::compile_id);
    events.compilations.push_back(found != timed.end() ? *found : as_event(snapshot, *snapshot.code, each));
  }
  return events;
}

}  // namespace mda
