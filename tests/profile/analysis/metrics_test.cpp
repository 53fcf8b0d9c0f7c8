// mdadump metrics: its values, its bound on series, and its form.
#include <doctest/doctest.h>
#include <mda/tests/profile/analysis/editing.h>
#include <mda/tests/support/checks.h>

#include <algorithm>
#include <cstdlib>

namespace mda::test {
namespace {

std::string metrics_of(const Snapshot& snapshot, std::vector<std::string> options = {}) {
  const TempDir folder;
  options.insert(options.begin(), {"metrics", saved(folder, "vm.mda", snapshot)});
  const RunResult result = mdadump(options);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return result.out;
}

Snapshot healthy_sample() {
  Snapshot snapshot = sample_snapshot();
  snapshot.taken_ms = 1'700'000'000'500;
  snapshot.health = {true, 19'000'000, 251'658'240, 0, 3, 4000, 12, false};
  return snapshot;
}

// Copies of pkg.Foo::work with awkward names, each name twice.
Snapshot large_sample(size_t copies) {
  Snapshot snapshot = healthy_sample();
  for (size_t i = 0; i < copies; ++i) {
    Method copy = work_of(snapshot);
    copy.class_name = "a\"b\\c\n\xff" + std::to_string(i / 2);
    snapshot.methods.push_back(std::move(copy));
  }
  return snapshot;
}

TEST_CASE("metrics give health, deoptimizations and findings, and leave out what is unknown") {
  const std::string text = metrics_of(healthy_sample(), {"--label", "app=shop"});
  for (const std::string line :
       {R"(mda_up{app="shop"} 1)", R"(mda_code_cache_used_bytes{app="shop"} 19000000)", R"(mda_warm{app="shop"} 0)",
        "# TYPE mda_deoptimizations_total counter", R"(mda_deoptimizations_total{app="shop"} 12)",
        R"(mda_read_timestamp_seconds{app="shop"} 1700000000.5)",
        R"(mda_profile_deoptimizations{app="shop",reason="unstable_if"} 2)",
        R"x(mda_method_deoptimizations{app="shop",method="pkg.Foo::work(ILjava/lang/Object;)I"} 3)x",
        R"(mda_findings{app="shop",kind="trap_limit",severity="high"} 0)"})
    CHECK_MESSAGE(contains(text, "\n" + line + "\n"), line);
  CHECK(contains(text, R"(mda_finding_events{app="shop",kind="megamorphic_call",line="5")"));
  CHECK_FALSE(contains(metrics_of(sample_snapshot()), "code_cache_used"));
  for (const char* label : {"app", "=x", "1a=x", "a-b=x", "__a=x", "kind=x"})
    CHECK(mdadump({"metrics", "missing.mda", "--label", label}).status == 2);
}

TEST_CASE("a label may be given only once") {
  check_error(mdadump({"metrics", "missing.mda", "--label", "app=a", "--label", "app=b"}), 2, "'app' is given twice");
}

TEST_CASE("a watch of a process that is gone leaves a file that says so") {
  const TempDir folder;
  const std::string file = folder.write("jvm.prom", "mda_up 1\n");
  const std::string beyond_any_pid = "4194305";
  check_error(mdadump({"watch", beyond_any_pid, "--format", "metrics", "-o", file}), 1, "no process has pid");
  CHECK(contents_of(file).ends_with("gauge\nmda_up 0\n"));
}

TEST_CASE("the number of series does not grow with the program") {
  const auto lines = [](const std::string& text) { return std::count(text.begin(), text.end(), '\n'); };
  CHECK(lines(metrics_of(large_sample(2000))) == lines(metrics_of(large_sample(40))));
  CHECK(lines(metrics_of(large_sample(40), {"--top", "1"})) < lines(metrics_of(large_sample(40))));
}

TEST_CASE("promtool accepts the metrics" * doctest::skip(std::getenv("MDA_PROMTOOL") == nullptr)) {
  for (const Snapshot& snapshot : {blank_sample(), large_sample(40)}) {
    const RunResult result = run({std::getenv("MDA_PROMTOOL"), "check", "metrics"}, {.input = metrics_of(snapshot)});
    CHECK_MESSAGE(result.status == 0, result.out, result.err);
  }
}

}  // namespace
}  // namespace mda::test
