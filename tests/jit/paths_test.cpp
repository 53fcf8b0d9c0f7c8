// Inlining along paths of calls: megamorphic ones, compiled for the classes of each caller, and long ones.
#include <fmt/core.h>
#include <mda/tests/jit/profiled_run.h>

#include <set>

namespace mda::test {
namespace {

constexpr int64_t rounds = 2000, steps = 1000, sum_of_steps = steps * (steps - 1) / 2;
constexpr int64_t total = rounds * (4 * sum_of_steps + (3 - 1) * steps);

// The classes of Sharing whose methods are inlined into the newest code of this one.
std::set<std::string> inlined_into(const Snapshot& snapshot, const std::string& name) {
  const CompiledCode& code = *snapshot.code;
  std::set<std::string> classes;
  for (const CompiledMethod& compiled : code.compilations) {
    if (code.methods[compiled.method].qualified_name() != name) continue;
    classes.clear();
    for (const auto& scope : compiled.scopes) classes.insert(code.methods[scope.method].class_name);
  }
  return classes;
}

}  // namespace

TEST_CASE("a shared helper is compiled into each caller with that caller's class alone") {
  for (const std::string tier : {"baseline", "tiered"}) {
    const ProfiledRun run{"--tier " + tier + " Sharing"};
    CHECK(run.result.out == fmt::format("{}\n", total));
    CHECK(inlined_into(run.snapshot, "Sharing::second") == std::set<std::string>{"Sharing", "Sharing$Minus"});
    CHECK(inlined_into(run.snapshot, "Sharing::third") == std::set<std::string>{"Sharing", "Sharing$Times"});
  }
}

TEST_CASE("methods that only forward count against no limit on depth") {
  const ProfiledRun run{"Forwarding"};
  CHECK(run.result.out == fmt::format("{}\n", 10'000 * (140 + 3 * 28 + 8 * 8)));
  const CompiledCode& code = *run.snapshot.code;
  const auto is_work = [&](const CompiledMethod& each) {
    return each.level == 4 && code.methods[each.method].name == "work";
  };
  const auto work = std::ranges::find_if(code.compilations, is_work);
  REQUIRE(work != code.compilations.end());
  CHECK(work->scopes.size() == 22);
  CHECK(work->calls.empty());
}

TEST_CASE("a new class on a path ends its code once, and every call is counted") {
  const std::string printed = fmt::format("{}\n", total - 2 * sum_of_steps + 7 * steps);
  const ProfiledRun tiered{"Sharing changes"}, baseline{"--tier baseline Sharing changes"};
  CHECK(tiered.result.out == printed);
  CHECK(baseline.result.out == printed);
  const auto& traps = tiered.snapshot.events.compiler->deoptimizations;
  CHECK(std::ranges::count(traps, "speculate_class_check", &Deoptimization::reason) == 1);
  for (const Record& record : baseline.snapshot.data(baseline.method("Sharing::sum")).records()) {
    if (record.kind() != Kind::virtual_call) continue;
    CHECK(record.type_profile().recorded == 2 * rounds * steps);
    CHECK(record.type_profile().other == rounds * steps);
  }
  CHECK(baseline.method("Sharing$Only::of").invocations == steps);
}

}  // namespace mda::test
