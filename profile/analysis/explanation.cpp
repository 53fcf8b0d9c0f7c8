// Puts a snapshot's method before a policy and an advisor.
#include <mda/profile/analysis/explanation.h>
#include <mda/profile/tiering/advisor.h>
#include <mda/profile/tiering/policies.h>
#include <mda/profile/traps.h>

#include <algorithm>
#include <utility>

namespace mda {
namespace {

std::vector<ForbiddenGuess> forbidden_guesses(const MethodData& profile, const tiering::Thresholds& thresholds) {
  std::vector<ForbiddenGuess> forbidden;
  const tiering::Advisor advisor{thresholds};
  for (const std::string& reason_name : profile.layout().trap_reasons)
    if (const auto reason = parse_deopt_reason(reason_name); reason && tiering::traps_in_method(profile, *reason) != 0)
      if (const auto limit = advisor.limit_on_guess(profile, *reason))
        forbidden.push_back({reason_name, std::nullopt, true, limit});

  for (const MethodData::Records& records : {profile.records(), profile.extra_records()})
    for (const Record& record : records) {
      if (!record || !record.trap_state()) continue;
      const auto reasons = site_trap_reasons(profile, record);
      for (const std::string_view reason : reasons) forbidden.push_back({reason, record.bci(), reasons.size() == 1});
    }
  return forbidden;
}

}  // namespace

std::unique_ptr<tiering::Policy> policy_of(const Snapshot& snapshot) {
  const std::vector<std::string> known = tiering::policy_names();
  const auto own = std::find(known.begin(), known.end(), snapshot.policy);
  return tiering::make_policy(own == known.end() ? "hotspot" : *own, tiering::Thresholds::from_flags(snapshot.flags));
}

Explanation explain(const Snapshot& snapshot, const Method& method, const tiering::Policy& policy) {
  return explain(snapshot, CodeIndex{snapshot}, method, policy);
}

Explanation explain(const Snapshot& snapshot, const CodeIndex& code, const Method& method,
                    const tiering::Policy& policy) {
  const MethodData profile = snapshot.compiler_data(method);
  Explanation result;
  result.barred = method.barred_from_optimizer.value_or(false) || policy.is_barred(profile);
  result.cutoffs = policy.cutoffs(profile);
  result.forbidden = forbidden_guesses(profile, policy.thresholds());
  for (const auto& [reason, limit] : summed_trap_limits(snapshot, code, method, policy.thresholds()))
    result.forbidden.push_back({name(reason), std::nullopt, true, limit});
  result.obstacle = obstacle_to_optimizer(snapshot, method, policy.thresholds());
  result.mature = method.mature;
  if (!profile.invocations()) return result;

  if (!result.mature) result.mature = profile.is_mature(policy.thresholds().maturity());
  result.maturity_routes = tiering::maturity_routes(profile, policy.thresholds());
  tiering::MethodState state{.profile = &profile,
                             .level = method.level.value_or(tiering::profiled),
                             .invocations = method.invocations.value_or(0),
                             .backedges = method.backedges.value_or(0),
                             .bytecode_size = static_cast<uint32_t>(method.bytecode.size()),
                             .osr_level = method.osr_level.value_or(tiering::interpreted),
                             .barred = result.barred,
                             .wants_routes = true};
  if (method.level) {
    result.on_call = policy.decide(state, tiering::Trigger::call);
    result.on_loop = policy.decide(state, tiering::Trigger::loop);
    // At the limit, more counts would not help.
    for (std::optional<tiering::Decision>* decision : {&result.on_call, &result.on_loop})
      if ((*decision)->why == tiering::Why::not_hot && state.level >= policy.thresholds().TieredStopAtLevel)
        (*decision)->why = tiering::Why::level_limit;
    // The policy itself knows of a bar, and of OSR being off.
    using enum Obstacle::Cause;
    if (result.obstacle && result.obstacle->cause != barred && result.obstacle->cause != osr_disabled) {
      result.on_loop = {state.level, tiering::Why::barred};
      if (result.obstacle->stops_calls()) result.on_call = result.on_loop;
    }
  }
  if (state.level == tiering::optimized) state.level = tiering::profiled;
  result.call_routes = policy.decide(state, tiering::Trigger::call).routes;
  result.loop_routes = policy.decide(state, tiering::Trigger::loop).routes;
  return result;
}

std::string_view guess_behind(std::string_view reason) {
  constexpr std::pair<std::string_view, std::string_view> guesses[] = {
      {"unstable_if", "a branch is never taken"},
      {"unstable_fused_if", "two comparisons can be fused into one"},
      {"class_check", "a value has the one class expected"},
      {"speculate_class_check", "a value has the class profiled elsewhere"},
      {"bimorphic", "a receiver has one of two classes"},
      {"null_check", "a value is never null"},
      {"speculate_null_check", "a value is never null, as profiled elsewhere"},
      {"null_assert", "a value is always null"},
      {"range_check", "an index is within bounds"},
      {"array_check", "an array has exactly its declared type"},
      {"div0_check", "a divisor is never zero"},
      {"intrinsic", "an intrinsic needs no slow path"},
      {"predicate", "a check can move out of a loop"},
      {"profile_predicate", "a check on a frequent path can move out of a loop"},
      {"loop_limit_check", "a loop's counter cannot overflow"},
      {"unreached", "some code never runs"},
  };
  for (const auto& [name, guess] : guesses)
    if (name == reason) return guess;
  return "this trap never happens";
}

}  // namespace mda
