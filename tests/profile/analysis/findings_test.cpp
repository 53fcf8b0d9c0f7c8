// The edges of each rule, on profiles whose counts are set by hand.
#include <doctest/doctest.h>
#include <mda/layout/builder.h>
#include <mda/layout/bytecode.h>
#include <mda/profile/analysis/check_counts.h>
#include <mda/profile/analysis/findings.h>
#include <mda/profile/analysis/merge.h>
#include <mda/profile/report/findings.h>
#include <mda/tests/profile/analysis/editing.h>

#include <sstream>

namespace mda::test {
namespace {

using analysis::find_problems;

std::string kinds_in(const Snapshot& snapshot, const analysis::FindingOptions& options = {}) {
  std::string kinds;
  for (const analysis::Finding& finding : find_problems(snapshot, options).list)
    kinds.append(kinds.empty() ? "" : " ").append(name(finding.kind));
  return kinds;
}

Snapshot with_receivers(uint64_t a, uint64_t b, uint64_t c, uint32_t bci = call_bci) {
  Snapshot snapshot = blank_sample();
  MethodDataWriter mdo = work_profile(snapshot);
  for (const auto& [klass, count] : {std::pair{class_a, a}, {class_b, b}, {class_c, c}})
    if (count != 0) mdo.count_receiver(mdo.find(bci), klass, count);
  return snapshot;
}

SpecializedNode node_in(const Method& method, uint32_t bci, std::vector<SpecializedExecutions> executions) {
  return {0, {{method.class_name, method.name, method.descriptor}, bci, {}}, {}, std::move(executions)};
}

TEST_CASE("a call is megamorphic once it is hot and no guard would serve") {
  CHECK(kinds_in(with_receivers(5000, 5000, 0)) == "");
  CHECK(kinds_in(with_receivers(9000, 500, 500)) == "");  // the compiler inlines a class that has 90%
  CHECK(kinds_in(with_receivers(8999, 501, 500)) == "megamorphic_call");
  CHECK(kinds_in(with_receivers(333, 333, 333)) == "");
  CHECK(kinds_in(with_receivers(333, 333, 333), {.min_count = 999}) == "megamorphic_call");
}

TEST_CASE("a call with one possible target is not megamorphic") {
  Snapshot snapshot = with_receivers(1000, 1000, 1000);
  add_caller(snapshot, "pkg.Shape", "area", "pkg.Other::f()I", 3000);
  CHECK(kinds_in(snapshot) == "");
  snapshot.methods.back().invocations = 2000;  // so an override that has no profile took the rest
  CHECK(kinds_in(snapshot) == "megamorphic_call");
}

TEST_CASE("a recorded class is dominant only if it outweighs all else") {
  const Snapshot hidden = with_receivers(100, 100, 9800), clear = with_receivers(5001, 100, 4899),
                 even = with_receivers(5000, 100, 4900);
  const analysis::Finding finding = find_problems(hidden).list.at(0);
  CHECK(finding.line() == 5u);
  CHECK(finding.types->dominant == std::nullopt);
  CHECK(contains(finding.message, "pkg.A 1.0%, pkg.B 1.0%, unrecorded classes 98.0%"));
  CHECK(find_problems(clear).list.at(0).types->dominant == "pkg.A");
  CHECK(find_problems(even).list.at(0).types->dominant == std::nullopt);
}

TEST_CASE("specializations name the true dominant class, and what each caller sends") {
  Snapshot snapshot = with_receivers(100, 100, 9800);
  const std::string helper = work_of(snapshot).signature();
  SpecializationProfile profile{{{"call", {"any"}}}, {}};
  profile.nodes.push_back(
      node_in(work_of(snapshot), call_bci, {{0, {"pkg.C"}, 9800}, {0, {"pkg.A"}, 100}, {0, {"pkg.B"}, 100}}));
  profile.nodes.push_back(node_in(add_caller(snapshot, "pkg.Main", "rare", helper, 200), 0,
                                  {{0, {"pkg.Foo", "pkg.A"}, 100}, {0, {"pkg.Foo", "pkg.B"}, 100}}));
  CHECK(kinds_in(snapshot) == "megamorphic_call");  // one caller pollutes nothing
  profile.nodes.push_back(
      node_in(add_caller(snapshot, "pkg.Main", "busy", helper, 9800), 0, {{0, {"pkg.Foo", "pkg.C"}, 9800}}));
  snapshot.events.specializations = profile;

  REQUIRE(kinds_in(snapshot) == "megamorphic_call polluted_helper");
  const std::vector<analysis::Finding> found = find_problems(snapshot).list;
  CHECK(found[0].types->dominant == "pkg.C");
  CHECK(contains(found[0].message, "unrecorded classes 98.0%"));
  CHECK(contains(found[1].message,
                 "pkg.Main::busy line 20 (9,800 calls, sends pkg.C 100.0%), "
                 "pkg.Main::rare line 20 (200 calls, sends pkg.A 50.0%, pkg.B 50.0%)"));
}

TEST_CASE("what a type check's rows dropped is estimated from its block, unless it may be nulls") {
  Layout layout = hotspot17_layout();
  layout.type_check_overflow = TypeCheckOverflow::dropped;
  Snapshot snapshot = blank_sample(layout);
  MethodDataWriter mdo = work_profile(snapshot);
  for (const uint64_t klass : {class_a, class_b, class_c}) mdo.count_receiver(mdo.find(check_bci), klass, 1000);
  mdo.count_receiver(mdo.find(call_bci), class_a, 3000);
  CHECK(kinds_in(snapshot) == "");  // a jump also reaches the call, so its count is not the check's

  work_of(snapshot).bytecode[31] = 24;  // now both cases of the switch go to the check
  REQUIRE(kinds_in(snapshot) == "polymorphic_type_check");
  CHECK(find_problems(snapshot).list[0].types->other == std::nullopt);
  CHECK(find_problems(snapshot).list[0].types->estimated_other == 1000u);
  mdo.note_null(mdo.find(check_bci));
  CHECK(kinds_in(snapshot) == "");
}

TEST_CASE("only a test for zero after an instanceof says how often that said no") {
  const auto said_no = [](Opcode test) {
    Snapshot snapshot = sample_snapshot();
    Method& method = snapshot.methods[0];
    method.bytecode = {0x1a, 0x2b, 0xc1, 0, 1, static_cast<uint8_t>(test), 0, 3, 0xb1};  // iload, aload, instanceof
    MdoBuilder builder{snapshot.layout};
    builder.plan(method.bytecode, 2);
    method.mdo = builder.build();
    MethodDataWriter mdo{method.mdo, snapshot.layout};
    mdo.add(mdo.find(5), cell::taken, 70);
    mdo.add(mdo.find(5), cell::not_taken, 30);
    return analysis::check_counts(snapshot, method).at(0).said_no;
  };
  CHECK(said_no(Opcode::ifeq) == 70u);
  CHECK(said_no(Opcode::ifne) == 30u);
  CHECK_FALSE(said_no(Opcode::if_icmpne));
}

TEST_CASE("a cast that throws comes before a slow call, and that before an even branch") {
  Snapshot snapshot = with_receivers(1000, 1000, 1000);
  MethodDataWriter mdo = work_profile(snapshot);
  mdo.add(mdo.find(branch_bci), cell::taken, 650'000);
  mdo.add(mdo.find(branch_bci), cell::not_taken, 350'000);
  mdo.count_failed_check(mdo.find(check_bci), 100);
  CHECK(kinds_in(snapshot, {.branches = true}) == "failing_type_check megamorphic_call unpredictable_branch");
  CHECK(kinds_in(snapshot) == "failing_type_check megamorphic_call");  // it was not asked for
  CHECK(kinds_in(snapshot, {.kinds = {"unpredictable_branch"}}) == "unpredictable_branch");
  mdo.add(mdo.find(branch_bci), cell::taken, 1000);
  CHECK(kinds_in(snapshot, {.branches = true}) == "failing_type_check megamorphic_call");
}

TEST_CASE("exceptions are not called deoptimizations, though they count towards the limit") {
  Layout layout = hotspot17_layout();
  layout.history_has_exceptions = true;
  Snapshot snapshot = blank_sample(layout);
  for (int i = 0; i < 99; ++i) work_profile(snapshot).record_trap(44, DeoptReason::range_check);
  CHECK(kinds_in(snapshot) == "");
  work_profile(snapshot).record_trap(44, DeoptReason::range_check);
  REQUIRE(kinds_in(snapshot) == "trap_limit");
  CHECK(contains(find_problems(snapshot).list[0].message, "Threw or deoptimized 100 times for range_check, at line 6"));
}

TEST_CASE("traps past a full history are given to a reason only if it alone is full") {
  Snapshot snapshot = blank_sample();
  for (int i = 0; i < 300; ++i) work_profile(snapshot).record_trap(branch_bci, DeoptReason::unstable_if);
  CHECK(contains(find_problems(snapshot).list.at(0).message, "Deoptimized 300 times"));
  for (int i = 0; i < 400; ++i) work_profile(snapshot).record_trap(call_bci, DeoptReason::class_check);
  CHECK(contains(find_problems(snapshot).list.at(0).message, "Deoptimized at least 255 times"));
}

TEST_CASE("the limits of a merged profile are those of one VM") {
  Snapshot snapshot = blank_sample();
  work_profile(snapshot).record_trap(branch_bci, DeoptReason::unstable_if);
  work_profile(snapshot).count_decompile();
  analysis::Merger merger;
  merger.add(snapshot, 500);
  CHECK(kinds_in(merger.result()) == "");
}

TEST_CASE("a method is stuck only with a cause, or when far overdue and still counting") {
  Snapshot snapshot = blank_sample();
  CHECK(kinds_in(snapshot) == "");  // 70,000 calls at level 3: it may be in the queue
  work_of(snapshot).barred_from_optimizer = true;
  CHECK(kinds_in(snapshot) == "stuck_below_tier4");
  work_of(snapshot).barred_from_optimizer = false;
  work_profile(snapshot).set_invocations(5'000'000);
  CHECK(kinds_in(snapshot) == "");
  snapshot.activity = {.interval_ms = 1000};
  CHECK(kinds_in(snapshot) == "");
  work_of(snapshot).recent.invocations = 1'000'000;
  CHECK(kinds_in(snapshot) == "stuck_below_tier4");
  snapshot.flags["TieredStopAtLevel"] = 3;
  CHECK(kinds_in(snapshot) == "");
  CHECK(find_problems(snapshot).notes.at(0) == "TieredStopAtLevel=3 keeps 1 hot method below level 4.");
}

TEST_CASE("JDK code is listed where the program has a part in it") {
  Snapshot snapshot = with_receivers(1000, 1000, 1000);
  work_of(snapshot).is_jdk = true;
  CHECK(kinds_in(snapshot) == "megamorphic_call");  // the receivers are of the program's package
  snapshot.classes = {{class_a, "java.lang.Long"}, {class_b, "java.lang.Byte"}};
  CHECK(kinds_in(snapshot) == "");
  CHECK(find_problems(snapshot).left_out_in_jdk == 1);
  CHECK(kinds_in(snapshot, {.all = true}) == "megamorphic_call");

  add_caller(snapshot, "java.util.Map", "get", work_of(snapshot).signature(), 3000).is_jdk = true;
  add_caller(snapshot, "pkg.Main", "first", "java.util.Map::get()I", 2000);
  add_caller(snapshot, "pkg.Main", "second", "java.util.Map::get()I", 1000);
  REQUIRE(kinds_in(snapshot) == "megamorphic_call polluted_helper");
  CHECK(
      contains(find_problems(snapshot).list[1].message, "pkg.Main::first line 20 (2,000 calls to java.util.Map::get)"));
}

TEST_CASE("findings fit a terminal") {
  const Snapshot snapshot = sample_snapshot();
  Output out{{}, {.is_terminal = true, .width = 50}};
  write_findings(out, snapshot, find_problems(snapshot));
  std::istringstream lines{out.text()};
  for (std::string line; std::getline(lines, line);) CHECK(line.size() <= 50);
  CHECK(contains(out.text(), "pkg.Foo::work (Foo.java:5, bci 36)"));
}

TEST_CASE("--fail-on sets the exit status") {
  const TempDir folder;
  const std::string file = saved(folder, "a.mda", sample_snapshot());
  CHECK(mdadump({"findings", file}).status == 0);
  CHECK(mdadump({"findings", file, "--fail-on", "repeated_deopt"}).status == 0);
  CHECK(mdadump({"findings", file, "--fail-on", "repeated_deopt", "--fail-on", "megamorphic_call"}).status == 3);
  CHECK(mdadump({"findings", file, "--fail-on", "any", "--method", "idle"}).status == 0);
  CHECK(mdadump({"findings", file, "--fail-on", "any"}).status == 3);
  CHECK(mdadump({"findings", file, "--fail-on", "slowness"}).status == 2);
  CHECK(contains(mdadump({"findings", file, "--method", "Foo::wrok"}).err, "did you mean pkg.Foo::work"));
}

}  // namespace
}  // namespace mda::test
