// Compiled code, activity and their rules, on snapshots that are set by hand.
#include <doctest/doctest.h>
#include <mda/profile/analysis/diff.h>
#include <mda/profile/analysis/explanation.h>
#include <mda/profile/analysis/findings.h>
#include <mda/profile/analysis/merge.h>
#include <mda/profile/analysis/merge_sources.h>
#include <mda/profile/report/code.h>
#include <mda/profile/report/diff.h>
#include <mda/profile/report/findings.h>
#include <mda/profile/report/show.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/tests/profile/analysis/editing.h>

#include <nlohmann/json.hpp>

namespace mda::test {
namespace {

using analysis::find_problems;
using nlohmann::json;

// pkg.Main::run has inlined pkg.Foo::work, whose interface call is megamorphic and whose static one stayed a call.
Snapshot compiled_sample() {
  Snapshot snapshot = sample_snapshot();
  add_caller(snapshot, "pkg.Main", "run", work_of(snapshot).signature(), 70'000).level = 4;
  CompiledCode& code = snapshot.code.emplace();
  code.methods = {{{"pkg.Main", "run", "()I"}, {}, false, 4},
                  {{"pkg.Foo", "work", work_of(snapshot).descriptor}, "app", false, 46},
                  {{"pkg.Foo", "table", "()[I"}, "app", false, 412}};
  const uint8_t limit = code.limit_number({"FreqInlineSize", "bytes of bytecode", 325});
  code.compilations = {{.id = 7, .method = 1, .level = 3, .in_use = false, .size = 900},
                       {.id = 9,
                        .method = 0,
                        .level = 4,
                        .size = 1840,
                        .scopes = {{0}, {1, 0, 0}},
                        .calls = {{1, call_bci, {}, Dispatch::megamorphic, true, CallReason::megamorphic},
                                  {1, 41, 2, Dispatch::direct, true, CallReason::too_big, limit, 412}},
                        .traps = {{1, branch_bci, DeoptReason::unstable_if, tiering::TrapAction::reinterpret}}}};
  return snapshot;
}

// The megamorphic call was seen in that many of 100 stacks, and the other call in the rest.
Snapshot sampled_sample(uint32_t seen) {
  Snapshot snapshot = compiled_sample();
  snapshot.activity = {.interval_ms = 1000, .glances = 100, .stacks = {{{{9, 0}}, seen}, {{{9, 1}}, 100 - seen}}};
  return snapshot;
}

std::string written(const auto& write) {
  Output out;
  write(out);
  return out.text();
}

TEST_CASE("a virtual call that the code and the samples show is found, whatever the site had counted") {
  Snapshot snapshot = compiled_sample();
  SampleTree tree;
  const SampledFrame work{tree.method({{"pkg.Foo", "work", work_of(snapshot).descriptor}, Work::java, "app"}), call_bci,
                          4};
  tree.add(std::array{work, SampledFrame{tree.method({{"pkg.C", "area", "()I"}}), {}, 4}}, 40);
  tree.add(std::array{SampledFrame{tree.method(SampledMethod::standing_for(Work::collector))}}, 960);
  snapshot.samples = tree.take();
  std::vector<CompiledCall>& calls = snapshot.code->compilations[1].calls;
  const auto found = [&] { return find_problems(snapshot, {.kinds = {"megamorphic_call"}}).list; };

  SUBCASE("one class had nearly all calls, and an inline cache now holds another") {
    work_profile(snapshot).count_receiver(work_profile(snapshot).find(call_bci), class_a, 4'000'000);
    calls[0].dispatch = Dispatch::monomorphic;
  }
  SUBCASE("the method reached level 4 with no profile") {
    Snapshot blank = blank_sample();
    work_of(snapshot).mdo = work_of(blank).mdo;
    calls[0].why = CallReason::unbound;
  }
  REQUIRE(found().size() == 1);
  CHECK(found()[0].cpu_share == 0.04);
  calls.push_back({1, call_bci, {}, Dispatch::direct, true, CallReason::too_big});  // which may have had those samples
  CHECK(found().empty());
}

TEST_CASE("a callee that has compiled too big to inline adds nothing to a call's price") {
  Snapshot snapshot = compiled_sample();
  CompiledMethod& callee = snapshot.code->compilations.emplace_back(CompiledMethod{.id = 900, .level = 4});
  snapshot.flags["InlineSmallCode"] = 2500;
  SampleTree tree;
  const SampledFrame work{tree.method({{"pkg.Foo", "work", work_of(snapshot).descriptor}, Work::java, "app"}), call_bci,
                          4};
  tree.add(std::array{work, SampledFrame{tree.method({{"pkg.C", "area", "()I"}}), {}, 4, false, callee.id}}, 900);
  tree.add(std::array{work, SampledFrame{tree.method(SampledMethod::standing_for(Work::dispatch))}}, 100);
  snapshot.samples = tree.take();
  const auto price_at = [&](uint32_t size) {
    callee.size = size;
    return find_problems(snapshot, {.kinds = {"megamorphic_call"}}).list.at(0).cpu_share;
  };
  CHECK(price_at(2500) == 1.0);
  CHECK(price_at(2501) == 0.1);
}

TEST_CASE("compiled code, health and activity survive the file, and a bad index is refused") {
  Snapshot snapshot = sampled_sample(30);
  snapshot.health = {true, 19'000'000, 251'658'240, 0, 3, 12, 4, false};
  snapshot.activity->super_caches = {{"pkg.A", {"pkg.I", "pkg.J"}, 5000}};
  snapshot.checked_types = {{"pkg.Shape", true, true}};
  snapshot.unprofiled = {{{"pkg.Foo", "rare", "()V"}, 8, 17, 0, 0, false}};
  snapshot.searched = {"rare"};
  work_of(snapshot).recent = {1, 2, 3, 4, {{call_bci, 5}}};
  CHECK((decode_snapshot(encode_snapshot(snapshot)) == snapshot));

  snapshot.code->compilations[1].scopes[1].caller = 1;
  CHECK_THROWS_WITH(snapshot.check(), doctest::Contains("compilation 9"));
}

TEST_CASE("code prints the tree with each figure beside its limit, and show marks each call") {
  const Snapshot snapshot = compiled_sample();
  const std::string text =
      written([&](Output& out) { write_code(out, snapshot, {.methods = {"run"}}, {.traps = true}); });
  CHECK(contains(
      text,
      "pkg.Main::run()I\n"
      "  id 9, level 4, in use, 1,840 bytes: 1 inlined scope, 2 calls, 1 trap\n"
      "  line    bci\n"
      "    20      0  inlined pkg.Foo::work (46 bytes)\n"
      "     3      1    trap (unstable_if, reinterpret)\n"
      "     5     36    call pkg.Shape::area (megamorphic)\n"
      "     6     41    call pkg.Foo::table (direct; too big: 412 bytes of bytecode, FreqInlineSize is 325)\n"));

  const json all = json::parse(written([&](Output& out) { write_code(out, snapshot, {Format::json}); }))["code"];
  const json& call = all[0]["calls"][1];
  CHECK(json::array({call["class"], call["name"], call["bci"], call["line"], call["target"], call["dispatch"],
                     call["why"]}) == json::array({"pkg.Foo", "work", 41, 6, "pkg.Foo::table", "direct", "too_big"}));
  CHECK(all[1]["calls"].is_null());

  const std::string shown = written([&](Output& out) { write_show(out, snapshot); });
  CHECK(contains(shown, "level 4: inlined\n"));
  CHECK(contains(shown, "level 4: call (megamorphic)\n"));
}

TEST_CASE("a snapshot of some methods keeps the code that holds them, and only its names") {
  Snapshot snapshot = compiled_sample();
  snapshot.code->compilations[1].calls.pop_back();
  keep_methods(snapshot, std::vector<std::string>{"run"});
  snapshot.check();
  CHECK(snapshot.code->compilations.size() == 1);
  CHECK(snapshot.code->methods.size() == 2);
}

TEST_CASE("a snapshot of format 1 shows compiled code as unknown") {
  const std::string file = source_path("tests/profile/format-1.mda");
  CHECK(contains(mdadump({"code", file}).out, "Compiled code is unknown"));
  const json report = json::parse(mdadump({"code", file, "--format", "json"}).out);
  CHECK(report.at("code").is_null());
  CHECK(report.at("jit").is_null());
}

TEST_CASE("a megamorphic profile is no finding where the code has no such call") {
  Snapshot snapshot = compiled_sample();
  CHECK(find_problems(snapshot).list.size() == 1);
  snapshot.code->compilations[1].calls.erase(snapshot.code->compilations[1].calls.begin());
  CHECK(find_problems(snapshot).list.empty());
}

TEST_CASE("a finding is active if it was seen, low if seldom, and past only if nothing could have run it") {
  const auto state = [](const Snapshot& snapshot) {
    const analysis::Finding finding = find_problems(snapshot).list.at(0);
    return std::string{name(finding.severity)} + (!finding.active ? "" : *finding.active ? " active" : " past");
  };
  CHECK(state(compiled_sample()) == "medium");
  CHECK(state(sampled_sample(60)) == "medium active");
  CHECK(state(sampled_sample(2)) == "low active");
  CHECK(state(sampled_sample(0)) == "low");
  Snapshot idle = sampled_sample(0);
  idle.activity->stacks.clear();
  CHECK(state(idle) == "medium past");
}

TEST_CASE("while a row is free, a call's count is not overflow, alone or in a sum") {
  Snapshot snapshot = blank_sample();
  MethodDataWriter mdo = work_profile(snapshot);
  mdo.add(mdo.find(call_bci), cell::count, 5000);
  mdo.count_receiver(mdo.find(call_bci), class_a, 3000);
  analysis::Merger merger;
  merger.add(snapshot);
  for (Snapshot each : {snapshot, merger.result()}) {
    const Record call = work_profile(each).find(call_bci);
    CHECK(call.type_profile().other == 0u);
    CHECK(call.type_profile().bound == 5000);
    CHECK(call.execution_count() == 8000u);
    CHECK(find_problems(each).list.empty());
  }
}

TEST_CASE("a counter that has wrapped is a lower bound") {
  Snapshot snapshot = sample_snapshot();
  Method& work = work_of(snapshot);
  store_ordered<uint32_t>(&work.mdo[*snapshot.layout.header.backedges], 62'000 << 1 | 1, std::endian::little);
  work.backedges = snapshot.data(work).backedges();
  CHECK(
      contains(written([&](Output& out) { write_show(out, snapshot); }), "invocations 70,000, backedges 536,870,912+"));
  const json report = json::parse(written([&](Output& out) {
    write_summary(out, snapshot, {Format::json, {"work"}});
  }));
  CHECK(report["methods"][0]["at_least"] == json::array({"backedges"}));
}

TEST_CASE("explain blames TieredStopAtLevel, and not the counts, for a method at that level") {
  Snapshot snapshot = sample_snapshot();
  snapshot.flags["TieredStopAtLevel"] = 3;
  work_profile(snapshot).set_invocations(2);
  CHECK(explain(snapshot, work_of(snapshot), *policy_of(snapshot)).on_call.value().why == tiering::Why::level_limit);
}

TEST_CASE("explain promises no level to a method that is excluded from compilation") {
  Snapshot snapshot = sample_snapshot();
  Method& work = work_of(snapshot);
  work.level = 0;
  work.barred_from_optimizer = work.barred_from_baseline = true;
  work_profile(snapshot).set_invocations(1'000'000);
  const Explanation excluded = explain(snapshot, work, *policy_of(snapshot));
  CHECK(excluded.on_call.value().level == 0);
  CHECK(excluded.obstacle.value().cause == Obstacle::Cause::excluded);
  work.barred_from_baseline = false;
  CHECK(explain(snapshot, work, *policy_of(snapshot)).on_call.value().level == 1);
}

TEST_CASE("classes whose super caches the same checks keep changing are one finding") {
  Snapshot snapshot = sampled_sample(0);
  MethodDataWriter mdo = work_profile(snapshot);
  mdo.count_receiver(mdo.find(check_bci), class_b, 1000);
  snapshot.activity->super_caches = {{"pkg.A", {"pkg.Shape", "pkg.I"}, 700'000},
                                     {"pkg.B", {"pkg.I", "pkg.Shape"}, 400'000}};
  const analysis::Findings findings = find_problems(snapshot, {.kinds = {"secondary_super_cache"}});
  REQUIRE(findings.list.size() == 1);
  CHECK(findings.list[0].count == 1'100'000);
  CHECK(findings.list[0].super_cache->class_name == "pkg.A");
  CHECK(findings.list[0].message.ends_with("They do the same to pkg.B."));
}

TEST_CASE("advice on a type check follows from the type's own flags") {
  Layout layout = hotspot17_layout();
  layout.type_check_overflow = TypeCheckOverflow::count_cell;
  Snapshot snapshot = blank_sample(layout);
  MethodDataWriter mdo = work_profile(snapshot);
  for (const uint64_t klass : {class_a, class_b, class_c}) mdo.count_receiver(mdo.find(check_bci), klass, 1000);
  snapshot.checked_types = {{"pkg.Shape", true, true}};
  CHECK(find_problems(snapshot).list.at(0).severity == analysis::Severity::medium);
  snapshot.flags["UseSecondarySupersTable"] = 1;
  CHECK(contains(find_problems(snapshot).list.at(0).advice, "hashed table"));
  snapshot.checked_types = {{"pkg.Shape", false, false}};
  CHECK(find_problems(snapshot).list.empty());
}

TEST_CASE("findings and explain both add up the traps of a compilation") {
  Snapshot snapshot = compiled_sample();
  snapshot.layout.history_has_exceptions = true;
  Method& run = snapshot.methods.back();
  for (int i = 0; i < 50; ++i) {
    work_profile(snapshot).record_trap(44, DeoptReason::null_check);
    MethodDataWriter{run.mdo, snapshot.layout}.record_trap(0, DeoptReason::null_check);
  }
  const analysis::Finding finding = find_problems(snapshot, {.kinds = {"trap_limit"}}).list.at(0);
  CHECK(finding.method == &run);
  CHECK(finding.count == 100);
  CHECK(explain(snapshot, run, *policy_of(snapshot)).forbidden.back().limit.value().value == 100);
}

TEST_CASE("a finding in an overloaded method has its descriptor") {
  Snapshot snapshot = sample_snapshot();
  add_caller(snapshot, "pkg.Foo", "work", "pkg.Other::f()I", 1);
  CHECK(contains(written([&](Output& out) { write_findings(out, snapshot, find_problems(snapshot)); }),
                 "pkg.Foo::work(ILjava/lang/Object;)I (Foo.java:5"));
}

// One process, seen under another pid and after its clock was set back.
Snapshot seen_after(uint64_t calls, int64_t uptime_ms) {
  Snapshot snapshot = sample_snapshot();
  work_of(snapshot).invocations = 10 * calls;
  work_of(snapshot).level = 4;
  add_caller(snapshot, "pkg.Main", "run", work_of(snapshot).signature(), calls).level = 3;
  snapshot.process = {static_cast<uint32_t>(uptime_ms), -uptime_ms, "Main", 0xfeed};
  snapshot.uptime_ms = uptime_ms;
  snapshot.taken_ms = -uptime_ms;
  return snapshot;
}

TEST_CASE("watch names the level 3 caller that counts into an optimized method") {
  const Snapshot before = seen_after(100, 1000), after = seen_after(300, 3000);
  const analysis::Diff changes = analysis::diff(after, before);
  CHECK(changes.interval_ms() == 2000);
  const std::string text = written([&](Output& out) { write_watch_frame(out, changes, {}); });
  CHECK(text.find("pkg.Main::run") < text.find("pkg.Foo::work  [counted in pkg.Main::run at level 3]"));
  CHECK(contains(text, "[counted in"));
}

TEST_CASE("merge counts a process once, by its latest snapshot, in any order") {
  std::vector<Snapshot> inputs{seen_after(100, 1000), seen_after(300, 3000), seen_after(7, 2000)};
  inputs[2].process.identity = 0xbeef;
  std::vector<size_t> order{0, 1, 2};
  do {
    Snapshot sum = analysis::merge_sources(std::vector<double>(3, 1), [&](size_t i) { return inputs[order[i]]; });
    CHECK(work_of(sum).invocations == 3070u);
    CHECK(analysis::merged_vms(sum) == 2);
  } while (std::next_permutation(order.begin(), order.end()));
}

}  // namespace
}  // namespace mda::test
