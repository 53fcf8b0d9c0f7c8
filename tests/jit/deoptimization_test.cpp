// Wrong guesses at level 4: what they leave in the cells, in mdadump, among the events and in a JFR recording.
#include <fmt/core.h>
#include <mda/tests/jit/profiled_run.h>
#include <mda/tests/support/installed_jdks.h>
#include <nlohmann/json.hpp>

namespace mda::test {
namespace {

using nlohmann::json;

json shown(const ProfiledRun& run, const std::string& method) {
  return json::parse(mdadump({"show", run.path, "--method", method, "--format", "json"}).out).at("methods").at(0);
}

// In every method, for every reason, and apart for OSR code.
void check_cells_equal_events(const Snapshot& snapshot) {
  const CompilerEvents& events = *snapshot.events.compiler;
  std::map<uint32_t, bool> is_osr;
  for (const Compilation& compilation : events.compilations) is_osr[compilation.compile_id] = compilation.is_osr();
  std::map<std::string, uint64_t> logged, in_cells;
  for (const Deoptimization& event : events.deoptimizations)
    ++logged[fmt::format("{}{} {} {}", event.site.method.qualified_name(), event.site.method.descriptor, event.reason,
                         is_osr.at(event.compile_id))];
  for (const Method& method : snapshot.methods)
    for (uint32_t number = 0; const auto reason = numbered_reason(snapshot.layout, number); ++number)
      for (const bool osr : {false, true})
        if (const uint32_t count = snapshot.data(method).trap_count(number, osr); count != 0)
          in_cells[fmt::format("{} {} {}", method.signature(), name(*reason), osr)] = count;
  CHECK_FALSE(logged.empty());
  CHECK(in_cells == logged);
}

}  // namespace

TEST_CASE("a method whose loop is hot is soon optimized whole, and a hot handler is no loop") {
  CHECK(ProfiledRun{"background Promoting loops"}.method("Promoting::loops").level == 4U);
  CHECK(ProfiledRun{"Promoting catches"}.method("Promoting::catches").osr_level == 0U);
}

TEST_CASE("each wrong guess is counted under its reason, and is not made again") {
  // A pruned branch and a new subclass end the code at once. A failed check is borne PerBytecodeTrapLimit times.
  struct Scenario {
    std::string reason;
    uint32_t traps;
    int sum;  // of two calls in the first phase, and two in the second
  };
  for (const auto& [reason, traps, sum] : {Scenario{"unstable_if", 1, 2 + 4},
                                           {"class_check", 4, 2 + 4},
                                           {"bimorphic", 4, 3 + 6},
                                           {"null_check", 4, 2 + 200},
                                           {"range_check", 4, 2 + 200},
                                           {"div0_check", 4, 2 + 200},
                                           {"constraint", 1, 2 + 20}}) {
    const std::string command = "Guessing " + reason + " 2";
    INFO(command);
    const ProfiledRun run{command};
    CHECK(run.result.out == fmt::format("{}\n", 4000 * sum));
    const json method = shown(run, "Guessing::" + reason);
    CHECK(method.at("deopts") == json{{reason, traps}});
    CHECK(method.at("osr_deopts").empty());
    CHECK(method.at("level") == 4);
    CHECK(method.at("compiled_ir_size") > 0);
    CHECK(run.snapshot.data(run.method("Guessing::" + reason)).decompile_count() == 1U);
    check_cells_equal_events(run.snapshot);
  }
}

TEST_CASE("a wrong guess in a replaced loop goes to the OSR half of the history") {
  const ProfiledRun run{"Guessing osr"};
  CHECK(run.result.out == "200006\n");
  const json method = shown(run, "Guessing::osr");
  CHECK(method.at("deopts").empty());
  CHECK(method.at("osr_deopts") == json{{"unstable_if", 2}});  // the rare arm, then the loop's exit
  check_cells_equal_events(run.snapshot);
}

TEST_CASE("code that takes over a deoptimized frame is not shown as OSR") {
  const ProfiledRun run{"Guessing unstable_if 2"};
  const Deoptimization& trap = run.snapshot.events.compiler->deoptimizations.back();
  size_t continuations = 0;
  for (const Compilation& each : run.snapshot.events.compiler->compilations) {
    if (each.method != trap.site.method || each.entry_bci() != trap.site.bci) continue;
    CHECK_FALSE(each.is_osr());
    continuations +=
        each.continuation && each.continuation->cause == ContinuationEntry::Cause::deoptimization ? 1U : 0U;
  }
  CHECK(continuations == 1);
}

TEST_CASE("a program that changes phase for ever settles") {
  const auto events_after = [](int phases) {
    const ProfiledRun run{fmt::format("Guessing phases {}", phases)};
    CHECK(run.result.out == fmt::format("{}\n", phases / 8 * 8000 * 36));
    check_cells_equal_events(run.snapshot);
    size_t events = 0;
    for (const Deoptimization& event : run.snapshot.events.compiler->deoptimizations)
      events += event.site.method.class_name == "Guessing" ? 1U : 0U;
    return events;
  };
  CHECK(events_after(800) == events_after(80));
}

TEST_CASE("a method past the recompilation cut-off stays at level 3, and counts again") {
  const ProfiledRun run{"--set PerMethodRecompilationCutoff=0 Guessing unstable_if 4"};
  const Method& method = run.method("Guessing::unstable_if");
  CHECK(method.barred_from_optimizer == true);
  CHECK(method.level == 3U);
  CHECK(run.snapshot.data(method).find(1).taken() == 3 * 8000);
}

TEST_CASE("the JDK's jfr tool reads a run's compilations and deoptimizations") {
  const TempDir folder;
  const ProfiledRun profiled{"--jfr " + folder / "run.jfr" + " Guessing class_check 2"};
  const CompilerEvents& events = *profiled.snapshot.events.compiler;
  REQUIRE_FALSE(installed_jdks().empty());
  for (const InstalledJdk& jdk : installed_jdks()) {
    if (jdk.release < 17) continue;
    const RunResult printed = run({jdk.tool("jfr"), "print", "--json", folder / "run.jfr"});
    REQUIRE_MESSAGE(printed.status == 0, printed.err);
    std::map<std::string, size_t> counts;
    std::vector<int> levels;
    size_t traps = 0;
    const json recording = json::parse(printed.out);
    for (const json& event : recording.at("recording").at("events")) {
      ++counts[event.at("type")];
      const json& values = event.at("values");
      if (!values.contains("method") || values.at("method").at("name") != "class_check") continue;
      if (event.at("type") == "jdk.Compilation" && values.at("isOsr") == false)
        levels.push_back(values.at("compileLevel"));
      if (event.at("type") == "jdk.Deoptimization" && values.at("reason") == "class_check" && values.at("bci") == 1)
        ++traps;
    }
    CHECK(counts["jdk.Compilation"] == events.compilations.size());
    CHECK(counts["jdk.Deoptimization"] == events.deoptimizations.size());
    CHECK(levels == std::vector{3, 4, 3, 4});  // the third takes over the frame that trapped
    CHECK(traps == 4);
  }
}

}  // namespace mda::test
