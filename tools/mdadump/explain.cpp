// mdadump explain
#include <mda/profile/report/explain.h>
#include <mda/profile/tiering/policies.h>
#include <mda/tools/mdadump/command.h>

namespace mda::dump {
namespace {

int run_explain(const Invocation& call) {
  const Snapshot snapshot = call.open();
  const auto own = tiering::policy_from_flags(snapshot.flags);
  tiering::Thresholds thresholds = own->thresholds();
  for (const std::string& assignment : call.values("--threshold")) thresholds.set(assignment);
  const auto policy = tiering::make_policy(call.value("--policy").value_or(std::string{own->name()}), thresholds);
  call.write([&](Output& out) { write_explain(out, snapshot, *policy, call.report); });
  return 0;
}

const Registration explain_command{{
    .name = "explain",
    .summary = "Say why a method is at its tier",
    .example = "mdadump explain 4242 --method 'pkg.Parser::next'",
    .options = {{"--policy", "NAME", "Ask this policy instead of the VM's", tiering::policy_names()},
                {"--threshold", "NAME=VALUE", "Try another value of a flag, such as Tier4InvocationThreshold=1000"}},
    .run = run_explain,
}};

}  // namespace
}  // namespace mda::dump
