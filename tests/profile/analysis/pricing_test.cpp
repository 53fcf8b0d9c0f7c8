// Findings priced by CPU samples, the gate, and the head of a diff.
#include <doctest/doctest.h>
#include <mda/profile/analysis/diff.h>
#include <mda/profile/hotspot/sampling/collapsed_stacks.h>
#include <mda/profile/report/diff.h>
#include <mda/tests/profile/analysis/timed_sample.h>

#include <nlohmann/json.hpp>

namespace mda::test {
namespace {

using analysis::find_problems;
using analysis::FindingKind;

// Copies of pkg.Foo::work, each with its megamorphic call, and 1,000 samples of which some are in the dispatch there.
struct Megamorphic {
  std::string class_name;
  uint64_t samples;
};

Snapshot with_dispatch_in(const std::vector<Megamorphic>& sites) {
  Snapshot snapshot = sample_snapshot();
  const Method work = work_of(snapshot);
  snapshot.methods.clear();
  add_caller(snapshot, "pkg.Main", "run", "java.util.List::sort()V", 1);
  SampleTree tree;
  const SampledFrame root{tree.method({{"pkg.Main", "run", "()I"}}), 0, 0};
  const SampledFrame dispatch{tree.method(SampledMethod::standing_for(Work::dispatch))};
  uint64_t rest = 1000;
  for (const auto& [class_name, samples] : sites) {
    Method& copy = snapshot.methods.emplace_back(work);
    copy.class_name = class_name;
    copy.is_jdk = class_name.starts_with("java.");
    const uint32_t method = tree.method({{class_name, "work", work.descriptor}, Work::java, "app", copy.is_jdk});
    if (samples != 0) tree.add(std::array{root, SampledFrame{method, call_bci, 4}, dispatch}, samples);
    rest -= samples;
  }
  tree.add(std::array{root}, rest);
  snapshot.samples = tree.take();
  return snapshot;
}

std::vector<std::string> classes_found(const analysis::Findings& findings) {
  std::vector<std::string> names;
  for (const analysis::Finding& finding : findings.list) names.push_back(finding.method->class_name);
  return names;
}
using ClassNames = std::vector<std::string>;

TEST_CASE("a call's price is its dispatch and its callee's own code, not all that runs below it") {
  Snapshot snapshot = timed_sample();
  const analysis::Findings findings = find_problems(snapshot);
  REQUIRE(findings.list.size() == 1);
  CHECK(findings.list[0].cpu_share == 0.25);  // 100 and 150, but not the 50 in what the callee calls
  CHECK(findings.list[0].active == true);
  CHECK(findings.list[0].price.starts_with("25.0% of CPU time"));

  SUBCASE("beside a callee's long loop, the call is nothing") {
    add_caller(snapshot, "lib.A", "area", "", 10).backedges = 1000;
    CHECK(find_problems(snapshot).list.at(0).cpu_share == 0.1);
  }
  SUBCASE("another profiler's stacks know the site by its callee") {
    snapshot.samples =
        hotspot::parse_collapsed_stacks("pkg/Foo.work;pkg/A.area 30\npkg/Foo.work;pkg/Foo.table 70", snapshot);
    CHECK(find_problems(snapshot).list.at(0).cpu_share == 0.3);
  }
  SUBCASE("a few samples price nothing") {
    snapshot.samples = hotspot::parse_collapsed_stacks("pkg/Foo.idle 9", snapshot);
    CHECK(find_problems(snapshot).list.at(0).cpu_share == std::nullopt);
  }
}

TEST_CASE("findings are ordered by time, and those that may be under half a percent are folded") {
  // 8 of 1,000 is within chance of 5.
  const Snapshot snapshot = with_dispatch_in({{"pkg.Idle", 0}, {"pkg.Warm", 20}, {"pkg.Cool", 8}, {"pkg.Hot", 300}});
  const analysis::Findings findings = find_problems(snapshot);
  CHECK(classes_found(findings) == ClassNames{"pkg.Hot", "pkg.Warm"});
  CHECK(findings.left_out_as_cold == 2);
  CHECK(classes_found(find_problems(snapshot, {.all = true})) ==
        ClassNames{"pkg.Hot", "pkg.Warm", "pkg.Cool", "pkg.Idle"});
  CHECK(classes_found(find_problems(snapshot, {.least_severity = analysis::Severity::medium})) ==
        ClassNames{"pkg.Hot"});
}

TEST_CASE("a call whose profile has one class to inline is reported once the samples show it being dispatched") {
  const auto with_one_major_class = [](uint64_t dispatch_samples) {
    Snapshot snapshot = with_dispatch_in({{"pkg.Foo", dispatch_samples}});
    work_profile(snapshot).count_receiver(work_profile(snapshot).find(call_bci), class_a, 4'000'000);
    return snapshot;
  };
  const Snapshot quiet = with_one_major_class(0), dispatching = with_one_major_class(60);
  CHECK(find_problems(quiet, {.all = true}).list.empty());
  const analysis::Findings findings = find_problems(dispatching);
  REQUIRE(findings.list.size() == 1);
  CHECK(findings.list[0].cpu_share == 0.06);
  CHECK(contains(findings.list[0].message, "other classes may have taken over"));
}

TEST_CASE("hot code does not show that a cast in it still throws") {
  Snapshot snapshot = timed_sample();
  for (SampleNode& node : snapshot.samples.value().nodes)
    if (node.frame.level == 3) node.frame.level = 4;
  work_profile(snapshot).count_failed_check(work_profile(snapshot).find(check_bci), 100);
  const auto cast = [&] { return find_problems(snapshot, {.kinds = {"failing_type_check"}}).list.at(0); };
  CHECK(cast().active == std::nullopt);
  CHECK(cast().severity != analysis::Severity::high);
  work_of(snapshot).recent.traps = 1;
  CHECK(cast().active == true);
}

TEST_CASE("a helper that is polluted at a cast is as cold as the cast, however hot the code around it") {
  Snapshot snapshot = timed_sample();
  MethodDataWriter mdo = work_profile(snapshot);
  for (const uint64_t klass : {class_b, class_c}) mdo.count_receiver(mdo.find(check_bci), klass, 90'000'000);
  for (const char* caller : {"first", "second"})
    add_caller(snapshot, "pkg.Caller", caller, work_of(snapshot).signature(), 5000);
  const auto at_cast = [&](bool all) {
    return find_problems(snapshot, {.all = all, .kinds = {"polluted_helper"}}).list;
  };
  REQUIRE(at_cast(true).size() == 1);
  CHECK(at_cast(true)[0].bci == check_bci);
  CHECK(at_cast(false).empty());
}

TEST_CASE("many findings come in the order of their price, each with its own words") {
  constexpr uint64_t count = 37;  // a prime, so that multiples of 10 take each remainder once
  std::vector<Megamorphic> sites;
  for (uint64_t i = 1; i < count; ++i) sites.push_back({"pkg.C" + std::to_string(i * 10 % count), i * 10 % count});
  const Snapshot snapshot = with_dispatch_in(sites);
  uint64_t samples = count;
  for (const analysis::Finding& finding : find_problems(snapshot, {.all = true}).list) {
    CHECK(finding.method->class_name == "pkg.C" + std::to_string(--samples));
    CHECK(finding.price.starts_with(std::to_string(samples / 10) + "." + std::to_string(samples % 10) + "%"));
  }
  CHECK(samples == 1);
}

TEST_CASE("a diff compares methods' times only if both sides treat inlined methods alike") {
  Snapshot a = with_dispatch_in({{"pkg.Same", 100}}), b = with_dispatch_in({{"pkg.Same", 400}});
  a.samples.value().detail = LeafDetail::compilation;
  b.samples.value().detail = LeafDetail::exact;
  const TempDir folder;
  const std::string text = mdadump({"diff", saved(folder, "a.mda", a), saved(folder, "b.mda", b)}).out;
  CHECK(contains(text, "times are not compared"));
  CHECK_FALSE(contains(text, "40.0%  pkg.Same::work"));
}

TEST_CASE("a library's polluted calls are one finding, at the user's call that runs them") {
  const Snapshot snapshot = with_dispatch_in({{"java.util.One", 100}, {"java.util.Two", 200}, {"lib.Three", 50}});
  const analysis::Findings findings = find_problems(snapshot);
  REQUIRE(classes_found(findings) == ClassNames{"pkg.Main", "lib.Three"});
  CHECK(findings.list[0].kind == FindingKind::polluted_helper);
  CHECK(findings.list[0].bci == 0u);
  CHECK(findings.list[0].cpu_share == 0.3);
  CHECK(findings.list[0].helper->method->class_name == "java.util.Two");

  const analysis::Findings owned = find_problems(snapshot, {.own = {{"pkg"}}});
  REQUIRE(classes_found(owned) == ClassNames{"pkg.Main"});
  CHECK(owned.list[0].cpu_share == 0.35);
}

TEST_CASE("a site with two findings is listed once, and fails a gate for either") {
  Snapshot snapshot = timed_sample();
  for (const char* caller : {"first", "second"})
    add_caller(snapshot, "pkg.Caller", caller, work_of(snapshot).signature(), 5000);
  const analysis::Findings findings = find_problems(snapshot);
  REQUIRE(findings.list.size() == 1);
  CHECK(findings.list[0].also == std::vector{FindingKind::polluted_helper});
  CHECK(findings.list[0].callers.size() == 2);
  const TempDir folder;
  CHECK(mdadump({"findings", saved(folder, "a.mda", snapshot), "--fail-on", "polluted_helper"}).status == 3);
}

TEST_CASE("the gate fails only on what is asked for, and with a baseline only on what is new") {
  const TempDir folder;
  const std::string old = saved(folder, "old.mda", with_dispatch_in({{"pkg.Known", 30}, {"pkg.Cold", 0}}));
  const auto status = [&](const Snapshot& snapshot, std::vector<std::string> options) {
    options.insert(options.begin(), {"findings", saved(folder, "new.mda", snapshot)});
    return mdadump(options).status;
  };
  const Snapshot alike = with_dispatch_in({{"pkg.Known", 45}, {"pkg.Cold", 15}});
  CHECK(status(alike, {"--fail-on", "trap_limit,megamorphic_call"}) == 3);
  CHECK(status(alike, {"--fail-on", "trap_limit,not_inlined"}) == 0);
  CHECK(status(alike, {"--fail-on", "any", "--severity", "medium"}) == 0);
  CHECK(status(alike, {"--fail-on", "any", "--kind", "not_inlined"}) == 0);
  CHECK(status(alike, {"--fail-on", "trap_limit", "--kind", "not_inlined"}) == 2);
  CHECK(status(alike, {"--fail-on", "any,nonsense"}) == 2);
  CHECK(status(alike, {"--baseline", folder / "missing.mda"}) == 1);

  const std::vector<std::string> gate{"--fail-on", "any", "--baseline", old};
  CHECK(status(alike, gate) == 0);
  CHECK(status(with_dispatch_in({{"pkg.Known", 30}, {"pkg.New", 30}}), gate) == 3);
  CHECK(status(with_dispatch_in({{"pkg.Known", 30}, {"pkg.Cold", 200}}), gate) == 3);

  // An edit moves the call, and leaves the finding known.
  Snapshot edited = sample_snapshot();
  Method& work = work_of(edited);
  work.bytecode = {0x2b, 0xb9, 0, 2, 1, 0, 0xac};
  work.lines = {{0, 40}};
  work.references = {{1, "pkg.Shape::area()I"}};
  clear_profile(edited, work);
  for (const uint64_t klass : {class_a, class_b, class_c})
    work_profile(edited).count_receiver(work_profile(edited).find(1), klass, 9000);
  CHECK(status(edited, {"--fail-on", "any"}) == 3);
  CHECK(status(edited, {"--fail-on", "any", "--baseline", saved(folder, "plain.mda", sample_snapshot())}) == 0);
}

TEST_CASE("a diff begins with the VM and flags, then time, then findings") {
  Snapshot a = with_dispatch_in({{"pkg.Steady", 100}, {"pkg.Mended", 200}});
  Snapshot b = with_dispatch_in({{"pkg.Steady", 112}, {"pkg.Planted", 400}});
  b.vm.version = "1.3";
  a.flags = {{"FreqInlineSize", 325}, {"UseG1GC", 1}, {"Same", 1}, {"OnlyInA", 1}};
  b.flags = {{"FreqInlineSize", 100}, {"UseG1GC", 0}, {"Same", 1}};
  b.methods[0].level = 4;
  a.methods[0].level = 3;
  a.methods[1].level = b.methods[1].level = b.methods[1].osr_level = 3;  // which is no other level
  const TempDir folder;
  const std::string first = saved(folder, "a.mda", a), second = saved(folder, "b.mda", b);
  const std::string text = mdadump({"diff", first, second}).out;
  size_t at = 0;
  for (const char* part :
       {"Sample VM 1.2.3 -> Sample VM 1.3", "Flags: UseG1GC 1 -> 0, FreqInlineSize 325 -> 100\n",
        "0.0%  40.0%  pkg.Planted::work", "20.0%   0.0%  pkg.Mended::work",
        "new in B: 1\n  megamorphic_call (medium) at pkg.Planted::work", "gone in B: 1", "1 at another level"})
    REQUIRE_MESSAGE((at = text.find(part, at)) != text.npos, std::string{part}, " in ", text);
  CHECK_FALSE(contains(text, "Steady"));  // 10.0% and 11.2% of 1,000 are within chance
  CHECK_FALSE(contains(text, "level 3 -> 4"));

  const auto json = nlohmann::json::parse(mdadump({"diff", first, second, "--format", "json"}).out);
  CHECK(json["time"][0] == nlohmann::json{{"class", "pkg.Planted"}, {"name", "work"}, {"before", 0}, {"after", 0.4}});
  CHECK(json["new_findings"][0]["cpu_share"] == 0.4);
  CHECK(json["methods"][0]["class"] == "pkg.Planted");
  CHECK(json["inlining_lost"] == nullptr);
}

TEST_CASE("a diff names a call that one side's optimized code inlines") {
  Snapshot a = sample_snapshot(), b = a;
  const std::string descriptor = work_of(a).descriptor;
  const std::vector<CodeMethod> names{{{"pkg.Foo", "work", descriptor}, "app"}, {{"pkg.Foo", "table", "()[I"}}};
  a.code = {names, {{1, 0, 4, {}, true, 0, 99, {{0}, {1, 0, 41}}}}, {}};
  b.code = {names, {{1, 0, 4, {}, true, 0, 99, {{0}}, {{0, 41, 1, Dispatch::direct, true, CallReason::too_big}}}}, {}};
  analysis::Diff changes = analysis::diff(a, b);
  analysis::add_causes(changes);
  REQUIRE(changes.causes->inlining_lost->size() == 1);
  CHECK(changes.causes->inlining_gained->empty());
  Output out;
  write_diff(out, changes);
  CHECK(contains(out.text(), "Inlined only in A: 1\n  pkg.Foo::work, line 6, calls pkg.Foo::table (too big)"));
}

TEST_CASE("watch lists where the interval's time went before what counted") {
  Snapshot before = sample_snapshot(), after = timed_sample();
  before.process.identity = after.process.identity = 1;
  work_of(after).invocations = 80'000;
  Output out;
  write_watch_frame(out, analysis::diff(before, after));
  CHECK(out.text().find("35.0% self") < out.text().find("30.0% self"));
  CHECK(out.text().find("30.0% self") < out.text().find("10,000 calls"));
}

}  // namespace
}  // namespace mda::test
