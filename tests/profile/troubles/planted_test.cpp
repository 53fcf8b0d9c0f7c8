// Runs each of Troubles.java's cases on a real JVM. It must be the first finding, and its advice must remove it.
// Each runs on the JDKs that it names, else on the first, or on all if MDA_TEST_EVERY_JDK is set.
#include <doctest/doctest.h>
#include <mda/tests/support/child.h>
#include <mda/tests/support/installed_jdks.h>
#include <mda/tests/support/java_source.h>
#include <mda/tests/support/support.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <thread>

namespace mda::test {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

const std::string& trouble_classes() {
  static const TempDir folder;
  static const RunResult compiled = [] {
    const auto source = [](const std::string& name) { return source_path("tests/profile/troubles/" + name); };
    std::istringstream lines{contents_of(source("Troubles.java"))};
    std::string text;
    for (std::string line; std::getline(lines, line);) text += with_repeats(line) + "\n";
    const RunResult old = run(
        {"javac", "--release", "8", "-d", folder.path(), folder.write("Troubles.java", text), source("Trained.java")});
    return old.status != 0 ? old : run({"javac", "--release", "17", "-d", folder.path(), source("Stacked.java")});
  }();
  REQUIRE_MESSAGE(compiled.status == 0, compiled.err);
  return folder.path();
}

void on_jdks(std::vector<int> usual, const std::function<void(const InstalledJdk&)>& test) {
  if (std::ranges::none_of(usual, [](int release) { return installed_jdk(release).has_value(); }))
    usual = {installed_jdks().at(0).release};
  for (const InstalledJdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    if (setting("MDA_TEST_EVERY_JDK", 0) != 0 || std::ranges::count(usual, jdk.release) != 0) test(jdk);
  }
}

// With -Xbatch, all is compiled in the same order however busy the machine is.
class RunningCase {
 public:
  RunningCase(const InstalledJdk& jdk, const Words& words) : jvm_(command(jdk, words)) { jvm_.read_until("ready\n"); }

  std::string pid() const { return std::to_string(jvm_.pid()); }
  json report(Words words) const {
    words.insert(words.end(), {pid(), "--format", "json"});
    const RunResult result = mdadump(words);
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return json::parse(result.out);
  }

  // The findings that are active and above low, once they are as `expected` or after ever longer samples.
  json alarms(bool expected) const {
    json found;
    for (const char* seconds : {"0.5", "1", "3", "10"}) {
      found = json::array();
      const json all = report({"findings", "--sample", seconds});
      for (const json& finding : all["findings"])
        if (finding["active"] == true && finding["severity"] != "low") found.push_back(finding);
      if (!found.empty()) REQUIRE(found[0] == all["findings"][0]);
      if (found.empty() != expected) break;
    }
    return found;
  }

  json first_alarm(const std::string& kind) const {
    const json found = alarms(true);
    REQUIRE_FALSE(found.empty());
    CHECK_MESSAGE(found[0]["kind"] == kind, found.dump(1));
    return found[0];
  }

 private:
  static Words command(const InstalledJdk& jdk, Words words) {
    words.insert(words.begin(), {jdk.tool("java"), "-Xbatch", "-XX:+UseSerialGC", "-Xmx64m", "-cp", trouble_classes()});
    return words;
  }
  Child jvm_;
};

void check_healthy(const InstalledJdk& jdk, const Words& words) {
  CAPTURE(words.front());
  CAPTURE(words.back());
  CHECK(RunningCase{jdk, words}.alarms(false).dump(1) == "[]");
}

bool says(const json& text, std::string_view part) { return contains(text.get<std::string>(), part); }

std::string advised_flag(const json& finding) {
  const std::string advice = finding["advice"];
  const size_t start = advice.find("-XX:");
  REQUIRE(start != advice.npos);
  return advice.substr(start, advice.find_first_of(",.", start) - start);
}

TEST_CASE("a hot callee that is too big to inline") {
  on_jdks({8, 25}, [](const InstalledJdk& jdk) {
    const json found = RunningCase{jdk, {"Troubles", "TooBig", "whole"}}.first_alarm("not_inlined");
    CHECK(found["name"] == "work");
    CHECK(found["target"] == "Troubles$TooBig::whole");
    CHECK(found["why"] == "too_big");
    CHECK(found["limit"]["threshold"] == 325);
    CHECK(found["limit"]["value"] == 10 + 7 + 60 * 8 + 2);  // the sum, the test, 60 statements and the return
    check_healthy(jdk, {advised_flag(found), "Troubles", "TooBig", "whole"});
    check_healthy(jdk, {"Troubles", "TooBig", "split"});
  });
}

TEST_CASE("a callee that was already compiled big") {
  on_jdks({21}, [](const InstalledJdk& jdk) {
    const json found = RunningCase{jdk, {"Troubles", "AlreadyBig", "whole"}}.first_alarm("not_inlined");
    CHECK(found["target"] == "Troubles$AlreadyBig::lookUp");
    CHECK(found["why"] == "already_compiled_big");
    check_healthy(jdk, {advised_flag(found), "Troubles", "AlreadyBig", "whole"});
    // C2 would inline a slow path that has run this often, and make the fast one big again.
    check_healthy(jdk, {"-XX:CompileCommand=dontinline,*::slowPath", "Troubles", "AlreadyBig", "split"});
  });
}

TEST_CASE("a method that is too large to compile, of which explain says the same") {
  on_jdks({11}, [](const InstalledJdk& jdk) {
    std::optional<RunningCase> jvm{std::in_place, jdk, Words{"Troubles", "Huge", "whole"}};
    const json found = jvm->first_alarm("stuck_below_tier4"),
               why = jvm->report({"explain", "--method", "huge"})["methods"][0];
    jvm.reset();
    CHECK(found["name"] == "huge");
    CHECK(says(found["message"], "8,802 bytes of bytecode"));  // 1,100 statements of 8, and the return
    CHECK(why["obstacle"] == "too_large");
    CHECK(why["on_call"]["level"] == 0);
    check_healthy(jdk, {advised_flag(found), "Troubles", "Huge", "whole"});
    check_healthy(jdk, {"Troubles", "Huge", "split"});
  });
}

TEST_CASE("a loop that cannot be replaced on the stack") {
  on_jdks({17}, [](const InstalledJdk& jdk) {
    if (jdk.release < 17) return;  // it needs a switch expression
    std::optional<RunningCase> jvm{std::in_place, jdk, Words{"Stacked", "stacked"}};
    const json found = jvm->first_alarm("stuck_below_tier4"),
               why = jvm->report({"explain", "--method", "Stacked::main"})["methods"][0];
    jvm.reset();
    CHECK(found["line"] == 19);
    CHECK(says(found["message"], "operand stack"));
    CHECK(why["obstacle"] == "osr_impossible");
    CHECK(why["on_loop"]["level"] != 4);
    check_healthy(jdk, {"Stacked", "alone"});
  });
}

TEST_CASE("a trap that no longer recompiles") {
  on_jdks({17}, [](const InstalledJdk& jdk) {
    const std::string cutoff = "-XX:PerMethodRecompilationCutoff=20";
    const json found = RunningCase{jdk, {cutoff, "Troubles", "Storm", "-"}}.first_alarm("deopt_storm");
    CHECK(found["name"] == "mix");
    CHECK(found["reason"] == "unstable_if");
    check_healthy(jdk, {cutoff, advised_flag(found), "Troubles", "Storm", "-"});
  });
}

TEST_CASE("code that is invalidated again and again") {
  on_jdks({11, 25}, [](const InstalledJdk& jdk) {
    const json found = RunningCase{jdk, {"Troubles", "Retarget", "site"}}.first_alarm("deopt_storm");
    CHECK(says(found["advice"], "MutableCallSite"));
    check_healthy(jdk, {"Troubles", "Retarget", "field"});
  });
}

TEST_CASE("a secondary super cache that flips, on the JDKs that have no hashed table") {
  if (std::thread::hardware_concurrency() < 2) return;  // the cache is watched from another core
  on_jdks({17, 25}, [](const InstalledJdk& jdk) {
    if (run({jdk.tool("java"), "-XX:+UnlockDiagnosticVMOptions", "-XX:+UseSecondarySupersTable", "-version"}).status ==
        0)
      return check_healthy(jdk, {"Troubles", "SuperCache", "interfaces"});
    const json found = RunningCase{jdk, {"Troubles", "SuperCache", "interfaces"}}.first_alarm("secondary_super_cache");
    CHECK(found["tested_class"] == "Troubles$SuperCache$Common");
    CHECK(found["interfaces"].get<std::set<std::string>>() ==
          std::set<std::string>{"Troubles$SuperCache$Left", "Troubles$SuperCache$Right"});
    check_healthy(jdk, {"Troubles", "SuperCache", "class"});
  });
}

TEST_CASE("a stream whose profiles were polluted is reported at the program's own call") {
  on_jdks({17}, [](const InstalledJdk& jdk) {
    const TempDir folder;
    for (const std::string variant : {"clean", "dirty"}) {
      const RunningCase jvm{jdk, {"Troubles", "Streams", variant}};
      REQUIRE(mdadump({"snapshot", jvm.pid(), "-o", folder / variant}).status == 0);
      if (variant == "clean")
        CHECK(jvm.alarms(false).dump(1) == "[]");
      else
        CHECK(jvm.first_alarm("polluted_helper")["name"] == "hot");
    }
    const json changes = json::parse(mdadump({"diff", folder / "clean", folder / "dirty", "--format", "json"}).out);
    const json& first = changes["methods"][0];
    CHECK(first["name"] == "hot");
    CHECK_FALSE(first["new_calls"].empty());
    check_healthy(jdk, {"Troubles", "Streams", "loop"});
  });
}

TEST_CASE("a code cache that is full") {
  on_jdks({8, 17, 25}, [](const InstalledJdk& jdk) {
    Words words{"-XX:ReservedCodeCacheSize=3m",
                "-XX:-UseCodeCacheFlushing",
                "-XX:IncreaseFirstTierCompileThresholdAt=99",
                "Troubles",
                "Full",
                "-"};
    std::optional<RunningCase> jvm{std::in_place, jdk, words};
    const json found = jvm->first_alarm("code_cache_full"), health = jvm->report({"summary"})["jit"];
    CHECK(jvm->report({"explain", "--method", "Troubles$Full$Filler::applyAsInt"})["methods"][0]["obstacle"] ==
          "compiler_off");
    jvm.reset();
    CHECK(health["compiler_enabled"] == false);
    CHECK(health["code_cache_reserved"] == 3 << 20);
    words[0] = advised_flag(found);
    check_healthy(jdk, words);
  });
}

TEST_CASE("a site that is inlined everywhere is no finding, and nor is a method that lost its code and is idle") {
  on_jdks({17, 25}, [](const InstalledJdk& jdk) {
    for (const char* name : {"Inlined", "Abandoned"})
      CHECK(RunningCase{jdk, {"Troubles", name, "-"}}
                .report({"findings", "--sample", "0.2", "--method", "Troubles*"})["findings"]
                .dump(1) == "[]");
  });
}

TEST_CASE("calls to a final method are not overflow, and calls that C1 dropped are") {
  on_jdks({17, 25}, [](const InstalledJdk& jdk) {
    const RunningCase jvm{jdk, {"Troubles", "Inlined", "-"}};
    const json work = jvm.report({"show", "--method", "Troubles$Inlined::work"})["methods"][0];
    CHECK(work["osr_deopts"].is_null());
    const auto to_final =
        std::ranges::find_if(work["records"], [](auto& record) { return record["kind"] == "virtual_call"; });
    REQUIRE(to_final != work["records"].end());
    CHECK((*to_final)["other"] == 0);
    CHECK((*to_final)["compiled"]["level"] == 4);
    CHECK((*to_final)["compiled"]["calls"].empty());

    const json call = jvm.report({"show", "--method", "Troubles$Inlined::apply"})["methods"][0]["records"][0];
    const double outside_rows = call.value("estimated_other", call["other"].get<double>());
    CHECK(outside_rows / call["receivers"][0]["count"].get<double>() ==
          doctest::Approx(2).epsilon(0.1));  // two of four
  });
}

TEST_CASE("explain says why a method has no profile") {
  on_jdks({8, 17, 25}, [](const InstalledJdk& jdk) {
    const RunningCase jvm{jdk, {"Trained"}};
    CHECK(says(jvm.report({"explain", "--method", "Trained::never"})["unprofiled"][0]["message"], "never been called"));
    CHECK(says(jvm.report({"explain", "--method", "Trained::seldom"})["unprofiled"][0]["message"],
               "17 calls and 0 backedges, under the threshold"));
    CHECK(contains(mdadump({"explain", jvm.pid(), "--method", "Troubles::main"}).err, "no loaded method matches"));
    CHECK(contains(mdadump({"show", jvm.pid(), "--method", "Trained::never"}).err, "never been called"));
  });
}

TEST_CASE("a JVM on an AOT cache shows its own counts, apart from the training run's" *
          doctest::skip(!installed_jdk(25))) {
  const std::optional<InstalledJdk> jdk = installed_jdk(25);
  const TempDir folder;
  const std::string jar = folder / "app.jar", cache = folder / "app.aot";
  REQUIRE(run({"jar", "cf", jar, "-C", trouble_classes(), "."}).status == 0);
  REQUIRE(run({jdk->tool("java"), "-Xbatch", "-XX:+UseSerialGC", "-XX:AOTCacheOutput=" + cache, "-cp", jar, "Trained",
               "train"})
              .status == 0);

  const RunningCase jvm{*jdk, {"-XX:AOTCache=" + cache, "-cp", jar, "Trained"}};
  const json take = jvm.report({"show", "--method", "Trained::take"})["methods"][0];
  CHECK(take["trained"] == true);
  CHECK(take["invocations"] <= 300);
  for (const json& receiver : take["records"][0]["receivers"]) CHECK(receiver["class"] == "Trained$Up");
  CHECK(take["records"][0]["other"] == 0);
  CHECK(contains(mdadump({"show", jvm.pid(), "--method", "Trained::take"}).out, "with the training run: "));

  REQUIRE(std::remove(cache.c_str()) == 0);
  CHECK(jvm.report({"show", "--method", "Trained::take"})["methods"][0]["invocations"] > 300);
}

}  // namespace
}  // namespace mda::test
