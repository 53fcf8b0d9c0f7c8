// Describes each compilation by its scopes and sites.
#include <mda/jit/engine/code_export.h>
#include <mda/jit/profiling/method_names.h>

namespace mda::jit {
namespace {

class CodeExport {
 public:
  CodeExport(const tiering::Thresholds& limits, size_t methods) : limits_(limits), numbers_(2 * methods) {
    all.compilations.reserve(methods + methods / 4);
    all.methods.reserve(methods + methods / 4);
  }

  void add(const InstalledCode& code) {
    CompiledMethod& out = all.compilations.emplace_back(
        CompiledMethod{code.id, number_of(code.root()), code.root().native != nullptr ? 0U : level_of(code.kind),
                       code.osr_bci, code.is_valid, reinterpret_cast<uint64_t>(code.start), code.size});
    if (code.kind == CodeKind::first) return;  // it inlines nothing, and guesses nothing
    for (const x64::ScopeRecord& scope : code.scopes)
      out.scopes.push_back({number_of(*scope.method), scope.caller.scope, scope.caller.bci});

    std::set<std::tuple<uint32_t, uint32_t, uint32_t>> calls_made;
    std::set<std::tuple<uint32_t, uint32_t, Guess>> guesses;
    for (const x64::Site& site : code.sites) {
      if (site.trap == ir::TrapKind::call) calls_made.emplace(site.at.scope, site.at.bci, site.subject);
      if (site.trap == ir::TrapKind::deoptimize && site.guess != Guess::none)
        guesses.emplace(site.origin.scope, site.origin.bci, site.guess);
    }
    for (const ir::KeptCall& call : code.kept_calls)
      if (calls_made.erase({call.scope, call.bci, low_address(call.callee)}) != 0)
        out.calls.push_back(describe(call, code));
    for (const auto& [scope, bci, guess] : guesses)
      out.traps.push_back({scope, bci, reason_for(guess), action_for(guess)});
  }

  CompiledCode all;

 private:
  uint32_t number_of(const JavaMethod& method) {
    const auto [entry, is_new] = numbers_.try_emplace(&method, static_cast<uint32_t>(all.methods.size()));
    if (is_new)
      all.methods.push_back({reference_to(method), loader_label(*method.holder),
                             method.holder->origin == Klass::Origin::jdk,
                             static_cast<uint32_t>(method.code.bytes.size())});
    return entry->second;
  }

  CompiledCall describe(const ir::KeptCall& call, const InstalledCode& code) {
    using enum tiering::Inlining;
    CompiledCall out{call.scope, call.bci};
    const auto because = [&](CallReason why, const char* flag = nullptr, const char* quantity = "",
                             uint64_t limit = 0) {
      out.why = why;
      if (flag == nullptr) return out;
      out.limit = all.limit_number({flag, quantity, saturate<uint32_t>(limit)});
      out.figure = call.figure;
      return out;
    };
    if (!call.refusal) {
      out.dispatch = Dispatch::megamorphic;
      const TypeProfile types = MethodProfile::of(*code.scopes[call.scope].method)->record(call.bci).type_profile();
      return because(types.size > 2 || types.other != 0U ? CallReason::megamorphic : CallReason::unbound);
    }
    out.target = number_of(*call.callee);
    switch (*call.refusal) {
      case too_deep:
        return because(CallReason::too_deep, "MaxInlineLevel", "levels of inlining", limits_.MaxInlineLevel);
      case too_recursive: return because(CallReason::too_deep);
      case too_large:
        return call.figure > limits_.FreqInlineSize
                   ? because(CallReason::too_big, "FreqInlineSize", "bytes of bytecode", limits_.FreqInlineSize)
                   : because(CallReason::too_big, "MaxInlineSize", "bytes of bytecode", limits_.MaxInlineSize);
      case compiled_too_large: return because(CallReason::already_compiled_big);
      case over_budget: return because(CallReason::over_budget);
      default: return because(CallReason::cold);
    }
  }

  const tiering::Thresholds& limits_;
  std::unordered_map<const JavaMethod*, uint32_t> numbers_;
};

// A compilation's name is four loads away, each of which would miss the cache.
void prefetch_names(std::span<const std::pair<uint32_t, const InstalledCode*>> next) {
  constexpr size_t stride = 3;
  if (next.size() <= 4 * stride) return;
  const auto ahead = [&](size_t steps) -> const InstalledCode& { return *next[steps * stride].second; };
  __builtin_prefetch(&ahead(4).scopes);
  __builtin_prefetch(ahead(3).scopes.data());
  __builtin_prefetch(&ahead(2).root().holder);
  __builtin_prefetch(ahead(1).root().name.data());
  __builtin_prefetch(ahead(1).root().descriptor.data());
  __builtin_prefetch(&ahead(1).root().holder->name);
}

}  // namespace

void export_code(Machine& machine, Snapshot& snapshot) {
  const tiering::Thresholds limits = machine.options.policy->thresholds();
  CodeExport code{limits, machine.tiers.records().size()};
  std::vector<std::pair<uint32_t, const InstalledCode*>> installed;
  machine.table.for_each([&](const InstalledCode& each) {
    // The model has no place for code that takes over after a deoptimization, or in a handler.
    if (!each.is_continuation || each.osr_bci) installed.emplace_back(each.id, &each);
  });
  std::ranges::sort(installed);
  for (size_t i = 0; i < installed.size(); ++i) {
    prefetch_names(std::span{installed}.subspan(i));
    code.add(*installed[i].second);
  }
  snapshot.code = std::move(code.all);
  snapshot.health = {.compiler_enabled = true,
                     .code_cache_used = machine.cache.used(),
                     .code_cache_reserved = machine.cache.capacity(),
                     .code_cache_fills = machine.tiers.cache_fills(),
                     .queued = machine.tiers.queued(),
                     .compilations = machine.compiler.statistics.methods,
                     .deoptimizations = machine.tiers.deoptimizations()};
}

}  // namespace mda::jit
