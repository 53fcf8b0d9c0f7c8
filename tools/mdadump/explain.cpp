// mdadump explain
#include <mda/profile/analysis/explanation.h>
#include <mda/profile/report/explain.h>
#include <mda/profile/tiering/policies.h>
#include <mda/tools/mdadump/commands.h>

namespace mda::dump {

int run_explain(const Invocation& call) {
  const Snapshot snapshot = call.open();
  const auto own = policy_of(snapshot);
  tiering::Thresholds thresholds = own->thresholds();
  for (const std::string& assignment : call.explain.thresholds) thresholds.set(assignment);
  const auto policy = tiering::make_policy(call.explain.policy.value_or(std::string{own->name()}), thresholds);
  call.write([&](Output& out) { write_explain(out, snapshot, *policy, call.report); });
  return 0;
}

}  // namespace mda::dump
