// Runs Planted.java on real VMs: each finding must be at the line whose comment names it, and there must be no other.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <mda/profile/analysis/findings.h>
#include <mda/tests/support/child.h>
#include <mda/tests/support/installed_jdks.h>
#include <mda/tests/support/java_source.h>
#include <mda/tests/support/support.h>

#include <csignal>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

namespace mda::test {
namespace {

using nlohmann::json;
using Places = std::set<std::string>;  // "kind at line"

struct PlantedProgram {
  PlantedProgram() {
    const std::vector<std::string> kinds = analysis::finding_kind_names();
    std::istringstream lines{contents_of(source_path("tests/profile/analysis/Planted.java"))};
    std::string source, line;
    for (int number = 1; std::getline(lines, line); ++number) {
      const size_t tag = line.find("// [");
      for (const std::string& kind : kinds)
        if (contains(line, " " + kind))
          by_tag[tag == line.npos ? "" : line.substr(tag + 4, line.rfind(']') - tag - 4)].insert(
              fmt::format("{} at {}", kind, number));
      source += with_repeats(line) + "\n";
    }
    const RunResult javac =
        run({"javac", "--release", "17", "-d", folder.path(), folder.write("Planted.java", source)});
    REQUIRE_MESSAGE(javac.status == 0, javac.err);
  }

  TempDir folder;
  std::map<std::string, Places> by_tag;
};

const PlantedProgram& planted_program() {
  static const PlantedProgram program;
  return program;
}

std::vector<std::string> planted_on(const InstalledJdk& jdk, const std::string& flag, const std::string& mode) {
  return {jdk.tool("java"), "-Xbatch", "-XX:+UseSerialGC", "-XX:" + flag, "-cp", planted_program().folder.path(),
          "Planted",        mode};
}

json findings_of(const std::string& source) {
  const std::string kinds = fmt::format("{}", fmt::join(analysis::finding_kind_names(), ","));
  const RunResult result = mdadump({"findings", source, "--sample", "0", "--kind", kinds, "--format", "json"});
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return json::parse(result.out)["findings"];
}

std::string planted_under(const std::vector<std::string>& tags) {
  Places places;
  for (const std::string& tag : tags) places.merge(Places{planted_program().by_tag.at(tag)});
  return fmt::format("{}", fmt::join(places, "\n"));
}

std::string places_of(const json& findings, const std::string& only_kind = "") {
  Places places;
  for (const json& finding : findings)
    if (only_kind.empty() || finding["kind"] == only_kind)
      places.insert(fmt::format("{} at {}", finding["kind"].get<std::string>(), finding["line"].dump()));
  return fmt::format("{}", fmt::join(places, "\n"));
}

json finding_in(const json& findings, const std::string& method, const std::string& kind) {
  for (const json& finding : findings)
    if (finding["name"] == method && finding["kind"] == kind) return finding;
  throw Error(method + " has no " + kind);
}

// `findings_after` runs the program under one flag, in one mode.
void check_planted(const std::vector<std::string>& tags,
                   const std::function<json(const std::string& flag, const std::string& mode)>& findings_after) {
  const json sick = findings_after("PerMethodTrapLimit=6", "sick");
  CHECK(places_of(sick) == planted_under(tags));
  CHECK(finding_in(sick, "phased", "repeated_deopt")["reason"] == "unstable_if");
  CHECK(finding_in(sick, "phased", "repeated_deopt")["count"] == 4);
  CHECK(finding_in(sick, "doubled", "polluted_helper")["callers"].size() == 3);
  const json rows = finding_in(sick, "measure", "megamorphic_call");
  CHECK(rows["other"] > rows["receivers"][0]["count"]);
  CHECK(rows["dominant"].is_null());

  CHECK(places_of(findings_after("PerMethodRecompilationCutoff=1", "sick"), "recompilation_cutoff") ==
        planted_under({"cutoff"}));
  CHECK(places_of(findings_after("PerMethodTrapLimit=6", "healthy")) == "");
}

TEST_CASE("on HotSpot, each planted problem is found at its line, and the healthy twin has none") {
  for (const InstalledJdk& jdk : installed_jdks()) {
    if (jdk.release < 17) continue;
    CAPTURE(jdk.release);
    check_planted({"", "huge"}, [&](const std::string& flag, const std::string& mode) {
      Child jvm{planted_on(jdk, flag, mode)};
      jvm.wait_until_idle();
      return findings_of(std::to_string(jvm.pid()));
    });
  }
}

#ifdef MDA_HAS_MDARUN
json findings_on_mdarun(std::vector<std::string> options, const std::string& mode) {
  const TempDir& folder = planted_program().folder;
  options.insert(options.begin(), {program_path("mdarun"), "-Xbatch"});
  options.insert(options.end(), {"--profile", folder / "run.mda", "-cp", folder.path(), "Planted", mode});
  const RunResult result = run(options);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return findings_of(folder / "run.mda");
}

TEST_CASE("on mdarun, each planted problem is found at its line, and the healthy twin has none") {
  check_planted({""}, [](const std::string& flag, const std::string& mode) {
    return findings_on_mdarun({"--set", flag}, mode);
  });
  CHECK(places_of(findings_on_mdarun({"--set", "UseOnStackReplacement=0"}, "healthy")) == planted_under({"no OSR"}));
}

TEST_CASE("with specializations, findings name the true dominant class and what each caller sends") {
  const json found = findings_on_mdarun({"--specializations"}, "sick");
  CHECK(finding_in(found, "measure", "megamorphic_call")["dominant"] == "Planted$Oblong");
  const json helper = finding_in(found, "doubled", "polluted_helper");
  std::map<std::string, std::string> sent;
  for (const json& caller : helper["callers"]) sent[caller["name"]] = caller["sends"].at(0)["class"];
  CHECK(sent ==
        decltype(sent){{"squares", "Planted$Square"}, {"circles", "Planted$Circle"}, {"oblongs", "Planted$Oblong"}});
}
#endif

TEST_CASE("watch follows a JVM until it ends" * doctest::skip(!installed_jdk(17))) {
  const std::optional<InstalledJdk> jdk = installed_jdk(17);
  Child jvm{planted_on(*jdk, "+TieredCompilation", "healthy")};
  jvm.wait_until_idle();
  const std::string pid = std::to_string(jvm.pid());

  const RunResult frames =
      mdadump({"watch", pid, "--count", "2", "--interval", "0.01", "--format", "json", "--method", "Planted"});
  REQUIRE(frames.status == 0);
  std::istringstream lines{frames.out};
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    const json frame = json::parse(line);
    CHECK(frame["same_process"] == true);
    CHECK(frame["interval_ms"] >= 10);
    CHECK(frame["methods"].empty());  // it waits for input
  }
  CHECK(count == 2);
  CHECK(contains(mdadump({"watch", pid, "--interval", "600", "--method", "Planted::mesure"}).err,
                 "did you mean Planted::measure"));

  Child watcher{mdadump_command({"watch", pid, "--interval", "0.05"})};
  watcher.read_until(" changed");
  jvm.kill(SIGKILL);
  CHECK(contains(watcher.read_until("has ended\n"), "process " + pid));
  CHECK_FALSE(contains(watcher.finish(), "\x1b"));
}

}  // namespace
}  // namespace mda::test
