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

uint64_t whole_count(double value) { return static_cast<uint64_t>(std::min(std::ceil(value), 0x1p63)); }

// The call tests, or the loop test, for level 3 or 4. Each threshold is multiplied by `percent` / 100.
std::vector<Route> count_routes(const Thresholds& flags, uint32_t level, Trigger trigger, Counts counts,
                                double percent) {
  const auto condition = [&](std::string_view flag, uint64_t threshold, std::string_view quantity, uint64_t value) {
    return Condition{flag, quantity, value, whole_count(static_cast<double>(threshold) * percent / 100)};
  };
#define MDA_TIER_CONDITION(flag, quantity, value)                                    \
  (level == optimized ? condition("Tier4" #flag, flags.Tier4##flag, quantity, value) \
                      : condition("Tier3" #flag, flags.Tier3##flag, quantity, value))
  if (trigger == Trigger::loop)
    return {{level, {MDA_TIER_CONDITION(BackEdgeThreshold, "backedges", counts.backedges)}}};
  return {{level, {MDA_TIER_CONDITION(InvocationThreshold, "invocations", counts.invocations)}},
          {level,
           {MDA_TIER_CONDITION(MinInvocationThreshold, "invocations", counts.invocations),
            MDA_TIER_CONDITION(CompileThreshold, "both counts", counts.sum())}}};
#undef MDA_TIER_CONDITION
}

double load_scale(CompilerQueue queue, uint64_t feedback) {
  const double capacity = static_cast<double>(feedback) * queue.threads;
  return capacity == 0 ? 1 : 1 + queue.length / capacity;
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

// Adds routes to those tried, and tells whether one passes.
bool try_routes(Decision& decision, std::vector<Route> routes) {
  const bool passes = std::any_of(routes.begin(), routes.end(), [](const Route& each) { return each.passes(); });
  decision.routes.insert(decision.routes.begin(), std::move_iterator{routes.begin()}, std::move_iterator{routes.end()});
  return passes;
}

Decision settle(Decision decision, uint32_t level, Why why) { return {level, why, std::move(decision.routes)}; }

// Calls, branches, jumps and switches that ran: the places where profiled code pays, and optimized code does not.
double blocks_run(const MethodData& profile) {
  auto blocks = static_cast<double>(profile.invocations().value_or(0));
  for (const Record& record : profile.records()) blocks += static_cast<double>(record.execution_count().value_or(0));
  return blocks;
}

}  // namespace

std::vector<Route> HotSpotPolicy::routes_to_optimizer(const MethodState& method, Trigger trigger) const {
  const double scale = load_scale(method.optimizer_queue, thresholds().Tier4LoadFeedback);
  return count_routes(thresholds(), optimized, trigger, counts_since_start(*method.profile), 100 * scale);
}

// The level that the counts have earned, before any limit.
Decision HotSpotPolicy::climb(const MethodState& method, Trigger trigger) const {
  const Thresholds& flags = thresholds();
  const bool has_middle_levels = flags.TieredCompilation != 0;
  Decision decision{method.level, Why::not_hot};
  if (method.trivial && has_middle_levels) return {unprofiled, Why::trivial};

  if (method.profile != nullptr) {
    if (method.nothing_to_profile && has_middle_levels) return {optimized, Why::nothing_to_profile};
    if (try_routes(decision, routes_to_optimizer(method, trigger)))
      return settle(std::move(decision), optimized, Why::hot);
  }
  if (method.level == profiled || !has_middle_levels) return decision;

  const double scale =
      load_scale(method.baseline_queue, flags.Tier3LoadFeedback) * code_cache_scale(flags, method.code_cache_used);
  if (!try_routes(decision,
                  count_routes(flags, profiled, trigger, {method.invocations, method.backedges}, 100 * scale)))
    return decision;
  // Level 3 code is slow, so a method waits at level 2 while the optimizer could not take it. A loop never waits.
  const uint64_t tolerated = method.level == interpreted ? flags.Tier3DelayOn : flags.Tier3DelayOff;
  if (trigger == Trigger::call && is_longer_than(method.optimizer_queue, tolerated))
    return settle(std::move(decision), counted_only, Why::optimizer_busy);
  return settle(std::move(decision), profiled, Why::hot);
}

Decision HotSpotPolicy::decide(const MethodState& method, Trigger trigger) const {
  const Thresholds& flags = thresholds();
  if (method.level == unprofiled || method.level >= optimized) return {method.level, Why::final_level};
  if (trigger == Trigger::loop && flags.UseOnStackReplacement == 0) return {method.level, Why::osr_disabled};

  Decision decision = climb(method, trigger);
  if (trigger == Trigger::call && method.osr_level > decision.level) {
    // A method follows its loops, or every call would start in slow code and leave it by OSR.
    const uint32_t loop_level = std::min(method.osr_level, climb(method, Trigger::loop).level);
    const bool never_called = loop_level == optimized && method.level == profiled && method.profile->invocations() == 0;
    if (loop_level > decision.level && !never_called)
      decision = settle(std::move(decision), loop_level, Why::loop_compiled);
  }
  if (decision.level == optimized && (method.barred || is_barred(*method.profile)))
    decision = settle(std::move(decision), flags.TieredCompilation != 0 ? unprofiled : method.level, Why::barred);
  if (decision.level != method.level && decision.level > flags.TieredStopAtLevel)
    decision = settle(std::move(decision), std::max(method.level, static_cast<uint32_t>(flags.TieredStopAtLevel)),
                      Why::level_limit);
  return decision;
}

std::vector<Route> CostBenefitPolicy::routes_to_optimizer(const MethodState& method, Trigger trigger) const {
  const Thresholds& flags = thresholds();
  const MethodData& profile = *method.profile;

  // Only what ran since the last reprofiling counts, and entering a loop wins back only the loops' share of that.
  const Counts recent = counts_since_start(profile);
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

  // However cheap the compilation, its guesses need a mature profile.
  std::vector<Route> routes =
      count_routes(flags, optimized, trigger, recent, static_cast<double>(flags.ProfileMaturityPercentage));
  for (Route& route : routes)
    route.conditions.push_back({"CompileNanos", "nanoseconds saved", whole_count(saved), whole_count(cost)});
  return routes;
}

std::vector<std::string> policy_names() { return {"hotspot", "cost-benefit"}; }

std::unique_ptr<Policy> make_policy(std::string_view name, const Thresholds& thresholds) {
  if (name == "hotspot") return std::make_unique<HotSpotPolicy>(thresholds);
  if (name == "cost-benefit") return std::make_unique<CostBenefitPolicy>(thresholds);
  throw UsageError(fmt::format("there is no policy '{}'; choose {}", name, fmt::join(policy_names(), " or ")));
}

std::vector<Route> maturity_routes(const MethodData& profile, const Thresholds& thresholds) {
  const auto routes = [&](Trigger trigger) {
    return count_routes(thresholds, optimized, trigger, profile_counts(profile),
                        static_cast<double>(thresholds.ProfileMaturityPercentage));
  };
  std::vector<Route> all = routes(Trigger::call);
  all.push_back(routes(Trigger::loop).front());
  return all;
}

}  // namespace mda::tiering
