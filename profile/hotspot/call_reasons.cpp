// C2's tests, in the order in which it applies them, and the plainest of C1's.
#include <mda/profile/hotspot/call_reasons.h>
#include <mda/profile/hotspot/compile_commands.h>
#include <mda/profile/snapshot/description.h>

#include <algorithm>
#include <cmath>

namespace mda::hotspot {
namespace {

constexpr uint32_t native_flag = 0x100;

// Fixed in product builds.
constexpr uint32_t desired_method_limit = 8000, hot_calls_per_invocation = 20, trivial_size = 6;
constexpr uint32_t surely_hot_count = 5000;
// From JDK 18 on, a site is judged by its calls in each 10,000 invocations of its method.
constexpr uint32_t frequency_unit = 10'000, hot_frequency = 2500, cold_frequency = 85;

class CallReasons {
 public:
  CallReasons(AttachedVm& vm, const CodePlaces& places, const Snapshot& snapshot, CompiledCode& code)
      : vm_(vm),
        places_(places),
        snapshot_(snapshot),
        code_(code),
        commands_(vm),
        by_frequency_(!vm.flag("MinInliningThreshold")),
        optimized_(code.methods.size()) {
    for (size_t i = 0; i < code.compilations.size(); ++i)
      if (const CompiledMethod& each = code.compilations[i];
          each.level == tiering::optimized && !each.osr_bci && each.in_use)
        optimized_[each.method].push_back({each.id, places.inlining_sizes[i]});
  }

  void run() {
    const bool is_c2 = vm_.flag("UseJVMCICompiler") != 1;
    for (CompiledMethod& compilation : code_.compilations) {
      compilation_ = &compilation;
      if (compilation.level == tiering::optimized) sum_inlined_bytes();
      for (CompiledCall& call : compilation.calls) {
        call_ = &call;
        try {
          if (call.dispatch != Dispatch::direct)
            judge_virtual_call();
          else if (compilation.level != tiering::optimized)
            judge_c1_call();
          else if (is_c2)
            judge_c2_call();
        } catch (const Fault&) {
          continue;
        }
      }
    }
  }

 private:
  struct Limit {
    std::string_view flag, quantity;
    uint32_t value;
    std::optional<uint8_t> number = {};
  };
  struct Optimized {
    uint32_t id, size;
  };

  Limit limit(std::string_view flag, std::string_view quantity, int64_t otherwise = 0) const {
    return {flag, quantity, saturate<uint32_t>(vm_.flag(flag).value_or(otherwise))};
  }
  void conclude(CallReason why) { call_->why = why; }
  void conclude(CallReason why, Limit& limit, uint64_t figure) {
    if (!limit.number)
      limit.number = code_.limit_number({std::string{limit.flag}, std::string{limit.quantity}, limit.value});
    call_->why = why;
    call_->limit = limit.number;
    call_->figure = saturate<uint32_t>(figure);
  }

  void sum_inlined_bytes() {
    const std::vector<InlinedScope>& scopes = compilation_->scopes;
    inlined_bytes_.assign(scopes.size(), 0);
    for (size_t scope = scopes.size(); scope-- > 0;) {
      inlined_bytes_[scope] += code_.methods[scopes[scope].method].bytecode_size;
      if (scope != 0) inlined_bytes_[scopes[scope].caller] += inlined_bytes_[scope];
    }
  }

  // Once a scope and all inlined into it pass a budget, C2 refuses its other calls first for that. It parses roughly in
  // order of bci, and much of what it inlined has left no scope.
  bool may_be_over_budget() const {
    const auto is_over = [](uint64_t bytes) { return bytes * 2 >= desired_method_limit; };
    if (!is_over(inlined_bytes_[call_->scope])) return false;
    uint64_t before = code_.method_in(*compilation_, call_->scope).bytecode_size;
    for (size_t scope = call_->scope + 1; scope < compilation_->scopes.size(); ++scope)
      if (const InlinedScope& each = compilation_->scopes[scope]; each.caller == call_->scope && each.bci < call_->bci)
        before += inlined_bytes_[scope];
    return is_over(before);
  }

  const Method* caller() const { return places_.profiles[compilation_->scopes[call_->scope].method]; }

  void judge_virtual_call() {
    if (call_->dispatch == Dispatch::megamorphic) return conclude(CallReason::megamorphic);
    // C1 does not read profiles.
    if (compilation_->level != tiering::optimized) return conclude(CallReason::unbound);
    if (!caller()) return;
    const TypeProfile types = snapshot_.compiler_data(*caller()).find(call_->bci).type_profile();
    conclude(types.size > 2 || types.other > 0u ? CallReason::megamorphic : CallReason::unbound);
  }

  bool is_native(uint32_t method) const {
    return code_.methods[method].bytecode_size == 0 &&
           (vm_.metadata.access_flags(places_.methods[method]) & native_flag) != 0;
  }

  void judge_c1_call() {
    if (!call_->target) return;
    const CodeMethod& callee = code_.methods[*call_->target];
    if (is_native(*call_->target)) return conclude(CallReason::native);
    if (commands_.forbid_inlining(callee)) return conclude(CallReason::excluded);
    if (callee.bytecode_size > c1_size_.value) conclude(CallReason::too_big, c1_size_, callee.bytecode_size);
  }

  // It may never be needed, so the index is made at the first question.
  auto profiled_methods_named(std::string_view name) {
    if (by_name_.empty())
      for (uint32_t i = 0; i < code_.methods.size(); ++i)
        if (places_.profiles[i]) by_name_.emplace(code_.methods[i].name, i);
    return by_name_.equal_range(name);
  }

  // A virtual call that was bound by its profile or by the class hierarchy, and has not run since.
  std::optional<uint32_t> likely_target(const Method& from, const Record& record) {
    const std::string_view reference = from.reference_at(call_->bci).value_or("");
    const CallTarget named = CallTarget::of(reference);
    const TypeProfile types = record.type_profile();
    if (types.size > 1) return std::nullopt;
    const std::string_view receiver = types.size == 1 ? snapshot_.class_name(types.rows[0].klass).value_or("") : "";
    std::optional<uint32_t> declared;
    for (auto [each, end] = profiled_methods_named(named.name()); each != end; ++each) {
      const CodeMethod& method = code_.methods[each->second];
      if (!named.selector.ends_with(method.descriptor)) continue;
      if (method.class_name == receiver) return each->second;
      if (method.class_name == named.class_name && receiver.empty()) declared = each->second;
    }
    return declared;
  }

  struct SiteHeat {
    uint64_t calls, frequency;
  };
  // C2 scales a count up to the whole life of the method, part of which came before its profile was made.
  SiteHeat heat_of(const Method& from, const MethodData& mdo, const Record& record) const {
    const uint64_t own = mdo.invocations().value_or(0);
    const uint64_t before = from.invocations.value_or(0) -
                            std::min(from.invocations.value_or(0), snapshot_.data(from).invocations().value_or(0));
    const auto life = static_cast<double>(std::max<uint64_t>(own + before, 1));
    const double counted = std::clamp(static_cast<double>(std::max(own, mdo.backedges().value_or(0))), 1.0, life);
    const double calls = std::min(static_cast<double>(record.execution_count().value_or(0)) * life / counted, 1e12);
    return {static_cast<uint64_t>(std::llround(calls)), static_cast<uint64_t>(calls / life * frequency_unit)};
  }

  // Of the callee's level 4 code, if it had any when the caller was compiled.
  uint32_t compiled_size(uint32_t method) const {
    uint32_t size = 0;
    for (const Optimized& each : optimized_[method])
      if (each.id < compilation_->id) size = each.size;
    return size;
  }

  bool is_throwable(uint32_t method) const {
    const uint32_t second_super = vm_.offsets.klass.primary_supers + vm_.reader.word_size();
    const Address super = vm_.reader.word(vm_.metadata.holder_of(places_.methods[method]) + second_super);
    return super != 0 && vm_.metadata.class_name(super) == "java.lang.Throwable";
  }

  bool is_marked_dont_inline(uint32_t method) const {
    const auto& at = vm_.offsets.method;
    return (vm_.reader.sized(places_.methods[method] + at.hints, at.hints_size) & at.dont_inline) != 0;
  }

  void judge_c2_call() {
    const Method* from = caller();
    if (!from) return;
    const MethodData mdo = snapshot_.compiler_data(*from);
    const Record record = mdo.find(call_->bci);
    const std::optional<uint32_t> target =
        call_->target || call_->linked ? call_->target : likely_target(*from, record);
    if (!target || !record.execution_count()) return;
    const CodeMethod& callee = code_.methods[*target];
    // A method handle's call is made by the compiler, and the profile is not of its target.
    if (CallTarget::of(from->reference_at(call_->bci).value_or("")).name() != callee.name ||
        callee.class_name == "java.lang.invoke.MethodHandle")
      return;
    if (may_be_over_budget()) return;

    const SiteHeat heat = heat_of(*from, mdo, record);
    const bool helps_escape_analysis = callee.name == "<init>" || callee.descriptor.ends_with(")Ljava/util/Iterator;");
    const bool is_hot =
        helps_escape_analysis ||
        (by_frequency_ ? heat.frequency >= hot_frequency
                       : heat.calls >= hot_count_ || heat.frequency >= hot_calls_per_invocation * frequency_unit);
    const uint32_t size = callee.bytecode_size, compiled = compiled_size(*target);
    if (!is_hot && compiled > medium_code_.value)
      return conclude(CallReason::already_compiled_big, medium_code_, compiled);
    if (Limit& most = is_hot ? hot_size_ : cold_size_; size > most.value)
      return conclude(CallReason::too_big, most, size);
    if (is_native(*target)) return conclude(CallReason::native);
    if (is_marked_dont_inline(*target) || commands_.forbid_inlining(callee)) return conclude(CallReason::excluded);
    if (compiled > small_code_.value) return conclude(CallReason::already_compiled_big, small_code_, compiled);
    if (call_->scope != 0 && is_throwable(*target) && !is_throwable(compilation_->method))
      return conclude(CallReason::exception);
    if (size > trivial_size && judge_coldness(*target, heat, helps_escape_analysis)) return;
    // A site that is hot now may have been cold then, and refused for the callee's size before depth came up.
    if (size <= cold_size_.value || by_frequency_ || heat.calls >= surely_hot_count) judge_depth(*target);
  }

  bool judge_coldness(uint32_t target, SiteHeat heat, bool helps_escape_analysis) {
    const Method* profile = places_.profiles[target];
    if (heat.calls == 0)
      conclude(CallReason::cold);
    else if (helps_escape_analysis)
      return false;
    else if (by_frequency_ && heat.frequency < least_frequency_.value)
      conclude(CallReason::cold, least_frequency_, heat.frequency);
    else if (!by_frequency_ && profile && profile->level == 0u && profile->invocations <= least_invocations_.value)
      conclude(CallReason::cold, least_invocations_, profile->invocations.value_or(0));
    return call_->why == CallReason::cold;
  }

  void judge_depth(uint32_t target) {
    uint32_t depth = 0, copies = compilation_->method == target;
    bool has_adapters = false;
    for (uint32_t scope = call_->scope; scope != 0; scope = compilation_->scopes[scope].caller, ++depth) {
      copies += compilation_->scopes[scope].method == target;
      // The frames of method handles do not count against the limit.
      has_adapters |= code_.method_in(*compilation_, scope).class_name.starts_with("java.lang.invoke.");
    }
    if (depth >= depth_.value && !has_adapters) return conclude(CallReason::too_deep, depth_, depth + 1);
    if (copies > recursion_.value) conclude(CallReason::too_deep, recursion_, copies);
  }

  AttachedVm& vm_;
  const CodePlaces& places_;
  const Snapshot& snapshot_;
  CompiledCode& code_;
  const CompileCommands commands_;
  const bool by_frequency_;
  std::vector<std::vector<Optimized>> optimized_;  // for each method, by rising id
  std::unordered_multimap<std::string_view, uint32_t> by_name_;

  Limit cold_size_ = limit("MaxInlineSize", "bytes of bytecode");
  Limit hot_size_ = limit("FreqInlineSize", "bytes of bytecode");
  Limit c1_size_ = vm_.flag("C1MaxInlineSize") ? limit("C1MaxInlineSize", "bytes of bytecode") : cold_size_;
  Limit small_code_ = limit("InlineSmallCode", "bytes of machine code");
  Limit medium_code_{"InlineSmallCode/4", small_code_.quantity, small_code_.value / 4};
  Limit depth_ = limit("MaxInlineLevel", "levels");
  Limit recursion_ = limit("MaxRecursiveInlineLevel", "levels of recursion");
  Limit least_invocations_ = limit("MinInliningThreshold", "invocations");
  Limit least_frequency_{"MinInlineFrequencyRatio", "calls in 10,000 invocations", cold_frequency};
  const uint32_t hot_count_ = limit("InlineFrequencyCount", "calls", 100).value;

  const CompiledMethod* compilation_ = nullptr;
  CompiledCall* call_ = nullptr;
  std::vector<uint64_t> inlined_bytes_;  // for each scope, its own included
};

}  // namespace

void infer_call_reasons(AttachedVm& vm, const CodePlaces& places, Snapshot& snapshot) {
  if (snapshot.code) CallReasons{vm, places, snapshot, *snapshot.code}.run();
}

}  // namespace mda::hotspot
