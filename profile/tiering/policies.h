// The policies that come with mda.
#pragma once

#include <mda/profile/tiering/policy.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mda::tiering {

// HotSpot 17's CompilationPolicy: counts against thresholds, which rise with the compilers' load.
class HotSpotPolicy : public Policy {
 public:
  using Policy::Policy;
  std::string_view name() const override { return "hotspot"; }
  Decision decide(const MethodState& method, Trigger trigger) const override;

 protected:
  // Whether a method with a profile has earned level 4. The ways in which it could go into `tried`, unless that is
  // null.
  virtual bool earns_optimizer(const MethodState& method, Trigger trigger, std::vector<Route>* tried) const;

 private:
  struct Step {
    uint32_t level;
    Why why;
  };
  Step climb(const MethodState& method, Trigger trigger, std::vector<Route>* tried) const;
  Step climb_to_profiling(const MethodState& method, Trigger trigger, std::vector<Route>* tried) const;
  Step within_limits(const MethodState& method, Trigger trigger, Step earned) const;
};

// Optimizes once the time that it expects to save repays the compilation. It expects a method to run for as long again
// as it has run, and prices a compilation by the IR size of the last one. Below level 3 it decides as HotSpot does.
class CostBenefitPolicy : public HotSpotPolicy {
 public:
  using HotSpotPolicy::HotSpotPolicy;
  std::string_view name() const override { return "cost-benefit"; }

 protected:
  bool earns_optimizer(const MethodState& method, Trigger trigger, std::vector<Route>* tried) const override;
};

std::vector<std::string> policy_names();
// Throws UsageError, with the choices, for any other name.
std::unique_ptr<Policy> make_policy(std::string_view name, const Thresholds& thresholds = {});

// The ways in which a profile becomes mature; MethodData::is_mature is true if any passes.
std::vector<Route> maturity_routes(const MethodData& profile, const Thresholds& thresholds);

}  // namespace mda::tiering
