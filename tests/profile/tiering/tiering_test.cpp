// Thresholds, both policies, traps and the optimizer's questions, against HotSpot's documented numbers.
#include <doctest/doctest.h>
#include <mda/profile/analysis/explanation.h>
#include <mda/profile/report/explain.h>
#include <mda/profile/tiering/advisor.h>
#include <mda/profile/tiering/policies.h>
#include <mda/tests/profile/tiering/profile_fixture.h>
#include <mda/tests/support/support.h>

#include <nlohmann/json.hpp>

namespace {

using namespace mda::tiering;
using mda::DeoptReason;
using mda::test::contains;

struct Tiers : mda::test::ProfileFixture {
  using ProfileFixture::ProfileFixture;

  Decision at(uint64_t invocations, uint64_t backedges, Trigger trigger = Trigger::call) {
    mdo.set_invocations(invocations);
    mdo.set_backedges(backedges);
    state.wants_routes = false;
    const Decision bare = policy->decide(state, trigger);
    state.wants_routes = true;
    Decision explained = policy->decide(state, trigger);
    CHECK((bare.level == explained.level && bare.why == explained.why && bare.routes.capacity() == 0));
    return explained;
  }
  TrapDecision trap(uint32_t bci, DeoptReason reason, bool osr = false) {
    return handle_trap(*policy, mdo, mdo, {bci, reason, usual_action(reason), osr});
  }
  void set(std::string_view assignment) {
    Thresholds thresholds = policy->thresholds();
    thresholds.set(assignment);
    policy = make_policy(policy->name(), thresholds);
  }
  mda::Snapshot snapshot(std::optional<uint32_t> level) const {
    mda::Snapshot result;
    result.layout = layout;
    result.flags = policy->flags();
    mda::Method& method = result.methods.emplace_back();
    method.class_name = "pkg.A\x1b[2J";
    method.name = "f";
    method.mdo = memory;
    method.lines = {{0, 10}};
    method.level = level;
    return result;
  }

  std::unique_ptr<Policy> policy = make_policy("hotspot");
  MethodState state{.profile = &mdo, .level = profiled};
  Advisor advisor;
};

}  // namespace

TEST_CASE("thresholds come from text or from a VM's flags") {
  Thresholds thresholds;
  thresholds.set("tier4invocationthreshold=7");
  CHECK(thresholds.Tier4InvocationThreshold == 7);
  CHECK(Thresholds::from_flags(thresholds.flags()) == thresholds);

  const Thresholds read = Thresholds::from_flags({{"PerMethodRecompilationCutoff", -1}, {"UseG1GC", 1}});
  CHECK(read.PerMethodRecompilationCutoff == INT64_MAX);
  CHECK(read.Tier3InvocationThreshold == 200);

  for (const char* bad : {"Tier4CompileThreshold", "Tier4CompileThreshold=", "Tier4CompileThreshold=-1",
                          "Tier4CompileThreshold=1k", "Tier3InvokeNotifyFreqLog=31", "CompileThresholdScaling=nan"})
    CHECK_THROWS_AS(thresholds.set(bad), mda::UsageError);
  CHECK_THROWS_WITH(thresholds.set("Tier4CompileTreshold=1"), doctest::Contains("did you mean Tier4CompileThreshold"));
  CHECK_THROWS_WITH(make_policy("fast"), doctest::Contains("hotspot or cost-benefit"));
}

TEST_CASE_FIXTURE(Tiers, "at the lowest thresholds, the first call or backedge earns level 4") {
  set("CompileThresholdScaling=0");
  CHECK(policy->notification_period(profiled, Trigger::call) == 1);
  CHECK(policy->notification_period(profiled, Trigger::loop) == 1);
  CHECK(policy->notification_period(optimized, Trigger::call) == 0);
  CHECK(at(1, 0).level == optimized);
  CHECK(at(0, 1, Trigger::loop).level == optimized);
}

TEST_CASE_FIXTURE(Tiers, "level 4 is earned by the call test or the loop test, since the start values") {
  CHECK(at(4999, 0).level == profiled);
  CHECK(at(5000, 0).level == optimized);
  CHECK(at(599, 100000).level == profiled);
  CHECK(at(600, 14399).level == profiled);
  CHECK(at(600, 14400).level == optimized);
  CHECK(at(9000, 39999, Trigger::loop).level == profiled);
  CHECK(at(1, 40000, Trigger::loop).level == optimized);

  mdo.set_start_values(5000, 0);
  const Decision decision = at(9000, 0);
  CHECK(decision.why == Why::not_hot);
  CHECK(decision.routes[0].conditions[0].flag == "Tier4InvocationThreshold");
  CHECK(decision.routes[0].conditions[0].remaining() == 1000);
  CHECK(at(10000, 0).level == optimized);
}

TEST_CASE_FIXTURE(Tiers, "load raises the thresholds, and a busy optimizer holds methods at level 2") {
  state.optimizer_queue = {6, 2};  // 1 + 6 / (3 * 2) doubles them
  CHECK(at(9999, 0).level == profiled);
  CHECK(at(10000, 0).level == optimized);

  state = {.invocations = 200, .backedges = 60000, .optimizer_queue = {5, 1}};
  CHECK(at(0, 0).level == profiled);
  state.optimizer_queue.length = 6;
  CHECK(at(0, 0).level == counted_only);
  CHECK(at(0, 0, Trigger::loop).level == profiled);
  state = {.level = counted_only, .invocations = 200, .optimizer_queue = {3, 1}};
  CHECK(at(0, 0).level == counted_only);
  state.optimizer_queue.length = 2;
  CHECK(at(0, 0).level == profiled);

  state = {.baseline_queue = {5, 1}};
  CHECK(at(0, 0).routes[0].conditions[0].threshold == 400);
  state = {.code_cache_used = 0.75};  // 200 * exp(4 - 2) = 1477.8
  CHECK(at(0, 0).routes[0].conditions[0].threshold == 1478);
}

TEST_CASE_FIXTURE(Tiers, "what else decides a level") {
  SUBCASE("a trivial method goes to level 1") {
    state.trivial = true;
    CHECK(at(1, 0).level == unprofiled);
  }
  SUBCASE("a method with nothing to profile is optimized at once") {
    state.nothing_to_profile = true;
    CHECK(at(1, 0).level == optimized);
  }
  SUBCASE("a barred method goes to level 1 once it is hot") {
    state.barred = true;
    CHECK(at(1, 0).level == profiled);
    CHECK(at(5000, 0).level == unprofiled);
  }
  SUBCASE("a method follows its optimized loop, once it has been called") {
    state.osr_level = optimized;
    CHECK(at(0, 40000).level == profiled);
    CHECK(at(1, 40000).why == Why::loop_compiled);
    mdo.reset_start_values();
    CHECK(at(2, 40001).level == profiled);
  }
  SUBCASE("an interpreted method whose profile has earned level 4 goes straight there") {
    state.level = interpreted;
    CHECK(at(5000, 0).level == optimized);
  }
  SUBCASE("flags") {
    set("TieredStopAtLevel=3");
    CHECK(at(5000, 0).level == profiled);
    CHECK(at(5000, 0).why == Why::level_limit);
    set("UseOnStackReplacement=0");
    CHECK(at(1, 40000, Trigger::loop).why == Why::osr_disabled);
    set("TieredCompilation=0");
    state = {.invocations = 1000};
    CHECK(at(0, 0).level == interpreted);
  }
}

TEST_CASE_FIXTURE(Tiers, "the cost-benefit policy waits until the saving repays the recorded IR size") {
  policy = make_policy("cost-benefit");
  mda::Snapshot snapshot;
  snapshot.policy = policy->name();
  CHECK(mda::policy_of(snapshot)->name() == "cost-benefit");
  snapshot.policy = "of another VM";
  CHECK(mda::policy_of(snapshot)->name() == "hotspot");
  state.bytecode_size = 10;  // 20,000 + 10 * 1,000 ns, at 1 ns for each call or branch
  mdo.set_cell(mdo.find(1), mda::cell::taken, 28999);
  CHECK(at(1000, 0).level == profiled);
  CHECK(at(1001, 0).level == optimized);

  mdo.set_compiled_ir_size(80);
  CHECK(at(71000, 0).level == profiled);
  CHECK(at(71001, 0).level == optimized);
  mdo.count_decompile();
  CHECK(at(71001, 0).routes[0].conditions.back().threshold == 200000);

  mdo.set_cell(mdo.find(1), mda::cell::taken, 1'000'000'000);
  CHECK(at(999, 0).level == profiled);  // not mature
  CHECK(at(1, 8000, Trigger::loop).level == optimized);
}

TEST_CASE_FIXTURE(Tiers, "an untaken branch drops the code at once, and a failed receiver guess after four traps") {
  at(5000, 0);
  for (int i = 0; i < 3; ++i) CHECK_FALSE(trap(2, DeoptReason::class_check).invalidate);
  const TrapDecision fourth = trap(2, DeoptReason::class_check);
  CHECK((fourth.invalidate && !fourth.reprofile && !fourth.bar));
  CHECK(fourth.limit.value_or(Condition{}).flag == "PerBytecodeTrapLimit");
  CHECK(mdo.deopt_count(DeoptReason::class_check) == 4);
  CHECK(mdo.find(2).trap_state().recompiled);
  CHECK(at(5000, 0).level == optimized);

  CHECK(trap(1, DeoptReason::unstable_if, true).reprofile);
  CHECK(mdo.osr_deopt_count(DeoptReason::unstable_if) == 1);
  CHECK(mdo.decompile_count() == 2);
  CHECK(at(5000, 0).level == profiled);

  const Trap in_dropped_code{1, DeoptReason::unstable_if, TrapAction::reinterpret, false, false};
  CHECK_FALSE(handle_trap(*policy, mdo, mdo, in_dropped_code).invalidate);
  CHECK(mdo.deopt_count(DeoptReason::unstable_if) == 1);
  CHECK(mdo.decompile_count() == 2);
}

TEST_CASE_FIXTURE(Tiers, "a trap in an inlined method is its own, and the invalidation is the root's") {
  Tiers root;
  handle_trap(*policy, mdo, root.mdo, {1, DeoptReason::unstable_if, TrapAction::reinterpret});
  CHECK((mdo.deopt_count(DeoptReason::unstable_if) == 1 && mdo.decompile_count() == 0));
  CHECK((root.mdo.deopt_count(DeoptReason::unstable_if) == 0 && root.mdo.decompile_count() == 1));
}

TEST_CASE_FIXTURE(Tiers, "a method that traps for ever reaches a limit") {
  const auto traps_until = [&](DeoptReason reason, bool TrapDecision::*outcome) {
    int count = 1;
    while (!(trap(1, reason).*outcome) && count < 1000) ++count;
    return count;
  };
  SUBCASE("PerMethodTrapLimit") { CHECK(traps_until(DeoptReason::predicate, &TrapDecision::invalidate) == 100); }
  SUBCASE("PerBytecodeRecompilationCutoff: the first recompilation, and then more than 200 repeats") {
    CHECK(traps_until(DeoptReason::unstable_if, &TrapDecision::bar) == 202);
    CHECK(policy->is_barred(mdo));
  }
  SUBCASE("PerMethodRecompilationCutoff") {
    CHECK(traps_until(DeoptReason::unreached, &TrapDecision::bar) == 401);
    CHECK(at(5000, 0).why == Why::barred);
  }
}

TEST_CASE_FIXTURE(Tiers, "a branch is pruned only on a mature profile, with enough samples and no earlier failure") {
  const mda::Record branch = mdo.find(1), table = mdo.find(4);
  mdo.add(branch, mda::cell::not_taken, 39);
  at(1000, 0);
  CHECK(advisor.branch(mdo, branch) == BranchGuess::both_ways);
  mdo.count_branch(branch, false);
  CHECK(advisor.branch(mdo, branch) == BranchGuess::never_taken);
  at(999, 0);
  CHECK(advisor.branch(mdo, branch) == BranchGuess::both_ways);
  at(1000, 0);
  mdo.set_cell(branch, mda::cell::not_taken, 0);
  mdo.add(branch, mda::cell::taken, 40);
  CHECK(advisor.branch(mdo, branch) == BranchGuess::always_taken);

  trap(1, DeoptReason::unstable_if);
  CHECK(advisor.branch(mdo, branch) == BranchGuess::both_ways);
  mdo.add(table, mda::cell::arm_count(0), 100);
  CHECK(advisor.never_taken(mdo, table, table.case_arm(0).count));
  CHECK_FALSE(advisor.never_taken(mdo, table, table.default_arm().count));
}

TEST_CASE_FIXTURE(Tiers, "a site is mono-, bi- or megamorphic") {
  at(1000, 0);
  const mda::Record call = mdo.find(2);
  const auto is = [&](Morphism morphism, uint32_t guards, std::optional<DeoptReason> on_miss) {
    const TypeGuess guess = advisor.types(mdo, call);
    return guess.morphism == morphism && guess.guards == guards && guess.on_miss == on_miss;
  };
  CHECK(is(Morphism::unknown, 0, {}));
  mdo.count_receiver(call, 0xA0, 5);
  CHECK(is(Morphism::monomorphic, 1, DeoptReason::class_check));
  trap(2, DeoptReason::class_check);
  CHECK(is(Morphism::monomorphic, 1, {}));
  mdo.count_receiver(call, 0xB0, 90);
  CHECK(is(Morphism::bimorphic, 2, DeoptReason::bimorphic));
  CHECK(advisor.types(mdo, call).types.rows[0].klass == 0xB0);
  mdo.count_receiver(call, 0xC0, 5);
  CHECK(is(Morphism::megamorphic, 1, {}));  // B has 90%
  mdo.count_receiver(call, 0xC0);
  CHECK(is(Morphism::megamorphic, 0, {}));
}

TEST_CASE("a failed guess is forbidden at its site, and everywhere once that is unknown or a limit is reached") {
  Tiers method{2};
  const auto may_guess = [&](uint32_t bci, DeoptReason reason = DeoptReason::range_check) {
    return method.advisor.may_guess(method.mdo, bci, reason);
  };
  method.trap(10, DeoptReason::range_check);
  CHECK((!may_guess(10) && may_guess(10, DeoptReason::null_check) && may_guess(12) && may_guess(1)));
  SUBCASE("no spare slot is left") {
    method.trap(11, DeoptReason::range_check);
    CHECK((!may_guess(12) && may_guess(1)));
  }
  SUBCASE("100 traps") {
    for (int i = 0; i < 98; ++i) method.trap(10, DeoptReason::range_check);
    CHECK(may_guess(1));
    method.trap(10, DeoptReason::range_check);
    CHECK_FALSE(may_guess(1));
  }
  SUBCASE("201 invalidations") {
    method.mdo.set_decompile_count(200);
    CHECK(may_guess(1));
    method.mdo.count_decompile();
    CHECK((!may_guess(1) && may_guess(1, DeoptReason::null_check)));
  }
}

TEST_CASE_FIXTURE(Tiers, "inlining goes by size, heat and the recorded IR size") {
  CHECK(advisor.should_inline({.bytecode_size = 6}) == Inlining::yes);
  CHECK(advisor.should_inline({.bytecode_size = 7}) == Inlining::never_called);
  CHECK(advisor.should_inline({.bytecode_size = 35, .calls = 99}) == Inlining::yes);
  CHECK(advisor.should_inline({.bytecode_size = 36, .calls = 99}) == Inlining::too_large);
  CHECK(advisor.should_inline({.bytecode_size = 325, .calls = 100}) == Inlining::yes);
  CHECK(advisor.should_inline({.bytecode_size = 326, .calls = 100}) == Inlining::too_large);
  CHECK(advisor.should_inline({.depth = 15}) == Inlining::too_deep);
  CHECK(advisor.should_inline({.recursion = 2}) == Inlining::too_recursive);
  CHECK(advisor.should_inline({.bytecode_size = 20, .calls = 1, .inlined_bytes = 7981}) == Inlining::over_budget);
  mdo.set_compiled_ir_size(Thresholds{}.InlineIrSize + 1);
  CHECK(advisor.should_inline({.bytecode_size = 20, .profile = &mdo, .calls = 100}) == Inlining::compiled_too_large);
}

TEST_CASE_FIXTURE(Tiers, "explain gives each threshold under the source's own flags, and the forbidden guesses") {
  set("Tier4InvocationThreshold=8000");
  trap(1, DeoptReason::unstable_if);
  at(1500, 0);
  const auto report = [&](std::optional<uint32_t> level, mda::Format format) {
    const mda::Snapshot source = snapshot(level);
    mda::Output out;
    write_explain(out, source, *mda::policy_of(source), {.format = format});
    return out.text();
  };

  const auto method = nlohmann::json::parse(report(profiled, mda::Format::json))["methods"][0];
  CHECK(method["on_call"]["why"] == "not_hot");
  const auto condition = method["on_call"]["routes"][0]["conditions"][0];
  CHECK(condition["flag"] == "Tier4InvocationThreshold");
  CHECK(condition["remaining"] == 6500);
  CHECK(method["mature"] == false);
  CHECK(method["maturity_routes"][0]["conditions"][0]["remaining"] == 100);
  REQUIRE(method["forbidden"].size() == 1);
  CHECK(method["forbidden"][0]["reason"] == "unstable_if");  // though the site stores it as intrinsic
  CHECK(method["forbidden"][0]["line"] == 10);
  CHECK(nlohmann::json::parse(report({}, mda::Format::json))["methods"][0]["on_call"]["level"].is_null());

  const std::string text = report(profiled, mda::Format::text);
  for (const char* part : {"level 3", "Tier4InvocationThreshold", "6,500", "not yet mature", "at bci 1, line 10"})
    CHECK_MESSAGE(contains(text, part), text);
  CHECK_FALSE(contains(text, "\x1b"));
}
