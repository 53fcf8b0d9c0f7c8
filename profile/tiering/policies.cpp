// HotSpot's tier transitions, and the cost-benefit rule for level 4.
#include <fmt/format.h>
#include <mda/profile/tiering/policies.h>

#include <algorithm>
#include <cmath>

namespace mda::tiering {
namespace {

struct Counts {
  uint64_t invocations, backedges;

  uint64_t sum() const { return saturating_add(invocations, backedges); }
};

Counts profile_counts(const MethodData& profile) {
  return {profile.invocations().value_or(0), profile.backedges().value_or(0)};
}

Counts counts_since_start(const MethodData& profile) {
  const auto since = [](uint64_t now, uint64_t start) { return now - std::min(now, start); };
  const Counts now = profile_counts(profile);
  return {since(now.invocations, profile.invocations_start().value_or(0)),
          since(now.backedges, profile.backedges_start().value_or(0))};
}

// Rounds up, without the call that std::ceil costs on a baseline x86-64.
uint64_t whole_count(double value) {
  if (!(value < 0x1p63)) return uint64_t{1} << 63;
  const auto below = static_cast<int64_t>(value);
  return static_cast<uint64_t>(below) + (static_cast<double>(below) < value);
}

// The call tests, or the loop test, for level 3 or 4, with each threshold multiplied by `percent` / 100. `visit` gets
// the conditions of each route. Inlined, a visitor that only asks whether they hold builds none of their names.
template <uint32_t level, class Visit>
[[gnu::always_inline]] inline void for_each_route(const Thresholds& flags, Trigger trigger, Counts counts,
                                                  double percent, Visit visit) {
  const auto condition = [&](std::string_view flag, uint64_t threshold, std::string_view quantity, uint64_t value) {
    return Condition{flag, quantity, value,
                     percent == 100 ? threshold : whole_count(static_cast<double>(threshold) * percent / 100)};
  };
#define MDA_TIER_CONDITION(flag, quantity, value)                                    \
  (level == optimized ? condition("Tier4" #flag, flags.Tier4##flag, quantity, value) \
                      : condition("Tier3" #flag, flags.Tier3##flag, quantity, value))
  if (trigger == Trigger::loop) return visit(MDA_TIER_CONDITION(BackEdgeThreshold, "backedges", counts.backedges));
  visit(MDA_TIER_CONDITION(InvocationThreshold, "invocations", counts.invocations));
  visit(MDA_TIER_CONDITION(MinInvocationThreshold, "invocations", counts.invocations),
        MDA_TIER_CONDITION(CompileThreshold, "both counts", counts.sum()));
#undef MDA_TIER_CONDITION
}

template <uint32_t level>
[[gnu::cold, gnu::noinline]] void put_routes_first(std::vector<Route>& routes, const Thresholds& flags, Trigger trigger,
                                                   Counts counts, double percent) {
  auto place = routes.begin();
  for_each_route<level>(flags, trigger, counts, percent, [&](auto... conditions) {
    place = routes.insert(place, {level, {conditions...}}) + 1;
  });
}

template <uint32_t level>
[[gnu::always_inline]] inline bool passes_a_route(const Thresholds& flags, Trigger trigger, Counts counts,
                                                  double percent, std::vector<Route>* tried) {
  if (tried != nullptr) put_routes_first<level>(*tried, flags, trigger, counts, percent);
  bool passes = false;
  for_each_route<level>(flags, trigger, counts, percent,
                        [&](auto... conditions) { passes |= (conditions.holds() && ...); });
  return passes;
}

double load_scale(CompilerQueue queue, uint64_t feedback) {
  if (queue.length == 0) return 1;
  const double capacity = static_cast<double>(feedback) * queue.threads;
  return capacity == 0 ? 1 : 1 + queue.length / capacity;
}

[[gnu::flatten, gnu::noinline]] bool passes_under_load(const Thresholds& flags, const MethodState& method,
                                                       Trigger trigger, std::vector<Route>* tried) {
  const double scale = load_scale(method.optimizer_queue, flags.Tier4LoadFeedback);
  return passes_a_route<optimized>(flags, trigger, counts_since_start(*method.profile), 100 * scale, tried);
}

// A filling code cache holds back the first tier, to leave room for the optimizer.
double code_cache_scale(const Thresholds& flags, double used) {
  const double from = static_cast<double>(flags.IncreaseFirstTierCompileThresholdAt) / 100;
  if (flags.TieredStopAtLevel < optimized || from >= 1 || used <= from) return 1;
  return std::exp(1 / (1 - std::min(used, 0.99)) - 1 / (1 - from));
}

bool is_longer_than(CompilerQueue queue, uint64_t per_thread) {
  return queue.length > static_cast<double>(per_thread) * queue.threads;
}

// Calls, branches, jumps and switches that ran: the places where profiled code pays, and optimized code does not.
double blocks_run(const MethodData& profile) {
  auto blocks = static_cast<double>(profile.invocations().value_or(0));
  for (const Record& record : profile.records()) blocks += static_cast<double>(record.execution_count().value_or(0));
  return blocks;
}

}  // namespace

[[gnu::flatten]] bool HotSpotPolicy::earns_optimizer(const MethodState& method, Trigger trigger,
                                                     std::vector<Route>* tried) const {
  // Load only raises the thresholds, so most answers need no floating point.
  if (tried == nullptr &&
      !passes_a_route<optimized>(thresholds(), trigger, counts_since_start(*method.profile), 100, nullptr))
    return false;
  return passes_under_load(thresholds(), method, trigger, tried);
}

// The level that the counts have earned, before any limit.
[[gnu::always_inline]] inline HotSpotPolicy::Step HotSpotPolicy::climb(const MethodState& method, Trigger trigger,
                                                                       std::vector<Route>* tried) const {
  const Thresholds& flags = thresholds();
  const bool has_middle_levels = flags.TieredCompilation != 0;
  if (method.trivial && has_middle_levels) return {unprofiled, Why::trivial};

  if (method.profile != nullptr) {
    if (method.nothing_to_profile && has_middle_levels) return {optimized, Why::nothing_to_profile};
    if (earns_optimizer(method, trigger, tried)) return {optimized, Why::hot};
  }
  if (method.level == profiled || !has_middle_levels) return {method.level, Why::not_hot};
  return climb_to_profiling(method, trigger, tried);
}

HotSpotPolicy::Step HotSpotPolicy::climb_to_profiling(const MethodState& method, Trigger trigger,
                                                      std::vector<Route>* tried) const {
  const Thresholds& flags = thresholds();
  const double scale =
      load_scale(method.baseline_queue, flags.Tier3LoadFeedback) * code_cache_scale(flags, method.code_cache_used);
  if (!passes_a_route<profiled>(flags, trigger, {method.invocations, method.backedges}, 100 * scale, tried))
    return {method.level, Why::not_hot};
  // Level 3 code is slow, so a method waits at level 2 while the optimizer could not take it. A loop never waits.
  const uint64_t tolerated = method.level == interpreted ? flags.Tier3DelayOn : flags.Tier3DelayOff;
  if (trigger == Trigger::call && is_longer_than(method.optimizer_queue, tolerated))
    return {counted_only, Why::optimizer_busy};
  return {profiled, Why::hot};
}

HotSpotPolicy::Step HotSpotPolicy::within_limits(const MethodState& method, Trigger trigger, Step earned) const {
  const Thresholds& flags = thresholds();
  if (trigger == Trigger::call && method.osr_level > earned.level) {
    // A method follows its loops, or every call would start in slow code and leave it by OSR.
    const uint32_t loop_level = std::min(method.osr_level, climb(method, Trigger::loop, nullptr).level);
    const bool never_called = loop_level == optimized && method.level == profiled && method.profile->invocations() == 0;
    if (loop_level > earned.level && !never_called) earned = {loop_level, Why::loop_compiled};
  }
  if (earned.level == optimized && (method.barred || is_barred(*method.profile)))
    earned = {flags.TieredCompilation != 0 ? unprofiled : method.level, Why::barred};
  if (earned.level != method.level && earned.level > flags.TieredStopAtLevel)
    earned = {std::max(method.level, static_cast<uint32_t>(flags.TieredStopAtLevel)), Why::level_limit};
  return earned;
}

Decision HotSpotPolicy::decide(const MethodState& method, Trigger trigger) const {
  Decision decision{method.level, Why::final_level};
  if (method.level == unprofiled || method.level >= optimized) return decision;
  Step step{method.level, Why::osr_disabled};
  if (trigger == Trigger::call || thresholds().UseOnStackReplacement != 0)
    step = climb(method, trigger, method.wants_routes ? &decision.routes : nullptr);
  if (step.level != method.level || method.osr_level > step.level) step = within_limits(method, trigger, step);
  decision.level = step.level;
  decision.why = step.why;
  return decision;
}

[[gnu::flatten]] bool CostBenefitPolicy::earns_optimizer(const MethodState& method, Trigger trigger,
                                                         std::vector<Route>* tried) const {
  const Thresholds& flags = thresholds();
  const MethodData& profile = *method.profile;

  // However cheap the compilation, its guesses need a mature profile.
  const Counts recent = counts_since_start(profile);
  const bool is_mature =
      passes_a_route<optimized>(flags, trigger, recent, static_cast<double>(flags.ProfileMaturityPercentage), tried);
  if (!is_mature && tried == nullptr) return false;

  // Only what ran since the last reprofiling counts, and entering a loop wins back only the loops' share of that.
  const double share = static_cast<double>(trigger == Trigger::loop ? recent.backedges : recent.sum()) /
                       static_cast<double>(std::max<uint64_t>(profile_counts(profile).sum(), 1));
  const double saved = blocks_run(profile) * share * static_cast<double>(flags.SavedPicosPerBlock) / 1000;

  // Before the first compilation, a byte of bytecode stands for a node. Code that was dropped n times is expected to
  // last only 1 / (n + 1) as long.
  const uint32_t ir_size = profile.compiled_ir_size().value_or(0);
  const double nodes = ir_size != 0 ? ir_size : method.bytecode_size;
  const double cost =
      (static_cast<double>(flags.CompileNanos) + nodes * static_cast<double>(flags.CompileNanosPerNode)) *
      load_scale(method.optimizer_queue, flags.Tier4LoadFeedback) * (1.0 + profile.decompile_count().value_or(0));

  const Condition repays{"CompileNanos", "nanoseconds saved", whole_count(saved), whole_count(cost)};
  if (tried != nullptr)
    for (Route& route : *tried) route.conditions.push_back(repays);
  return is_mature && repays.holds();
}

std::vector<std::string> policy_names() { return {"hotspot", "cost-benefit"}; }

std::unique_ptr<Policy> make_policy(std::string_view name, const Thresholds& thresholds) {
  if (name == "hotspot") return std::make_unique<HotSpotPolicy>(thresholds);
  if (name == "cost-benefit") return std::make_unique<CostBenefitPolicy>(thresholds);
  throw UsageError(fmt::format("there is no policy '{}'; choose {}", name, fmt::join(policy_names(), " or ")));
}

std::vector<Route> maturity_routes(const MethodData& profile, const Thresholds& thresholds) {
  std::vector<Route> routes;
  for (const Trigger trigger : {Trigger::loop, Trigger::call})
    put_routes_first<optimized>(routes, thresholds, trigger, profile_counts(profile),
                                static_cast<double>(thresholds.ProfileMaturityPercentage));
  return routes;
}

}  // namespace mda::tiering
