// Counts and the memory model, with threads that run in parallel.
#include <fmt/core.h>
#include <mda/jit/runtime/objects/klass.h>
#include <mda/tests/jit/profiled_run.h>

namespace mda::test {
namespace {

void check_race(const std::string& options, uint64_t steps) {
  INFO(options);
  const ProfiledRun run{fmt::format("{} --tier baseline --allocations --specializations Racing {}", options, steps)};
  const uint64_t all = 8 * steps, triangles = all / 4, squares = all - triangles;
  CHECK(run.result.out == fmt::format("{}\n", 3 * triangles + 4 * squares));
  CHECK(run.method("Racing::work").backedges == all);
  CHECK(run.method("Racing::step").invocations == all);
  CHECK(run.method("Racing$Triangle::corners").invocations == triangles);

  std::vector<uint64_t> not_taken;
  std::map<std::string, uint64_t> rows, allocated, specialized;
  const MethodData data = run.snapshot.data(run.method("Racing::step"));
  for (const Record& record : data.records()) {
    if (record.kind() == Kind::branch) not_taken.push_back(record.not_taken());
    for (uint32_t row = 0; row < record.row_count(); ++row)
      rows[std::string{*run.snapshot.class_name(record.row(row).klass)}] += record.row(row).count;
  }
  for (const SiteAllocations& site : run.snapshot.events.allocations->sites)
    if (site.where.site.method.qualified_name() == "Racing::step") allocated[site.where.type] += site.count;
  for (const SpecializedNode& node : run.snapshot.events.specializations->nodes)
    if (node.site.method.qualified_name() == "Racing::step" && data.find(node.site.bci).row_count() != 0)
      for (const SpecializedExecutions& each : node.executions) specialized[each.types.at(0)] += each.count;

  const std::map<std::string, uint64_t> shapes{{"Racing$Triangle", triangles}, {"Racing$Square", squares}};
  CHECK(not_taken == std::vector{triangles, all / 16});
  CHECK(rows == shapes);
  CHECK(allocated == shapes);
  CHECK(specialized == shapes);
}

}  // namespace

TEST_CASE("eight racing threads lose no count") {
  for (uint64_t seed = 1; seed <= setting("MDA_RACES", 2); ++seed) {
    check_race("background", 320'000);
    check_race("--probes plain", 160'000);
    check_race("--eager", 160'000);
    check_race(fmt::format("--eager --stress {}", seed), 160'000);
    check_race("--eager --collect-every 1", 160);
  }
}

TEST_CASE("no litmus test of the memory model has a forbidden outcome") {
  const uint64_t tries = setting("MDA_TRIES", 200'000);
  for (const char* options : {"background", "--tier baseline --eager"}) {
    const auto check = [&](const char* name, uint64_t times, const std::string& more = {}) {
      INFO(options, " ", name);
      CHECK(run(mdarun_command(fmt::format("{} Litmus {} {} {}", options, name, times, more))).out == "0\n");
    };
    for (const char* name : {"buffering", "fences", "message", "finals", "exclusion"}) check(name, tries);
    for (const char* name : {"notify", "unpark"}) check(name, tries / 50);
    check("initializer", tries / 2000);
    check("repeated", tries / 10, std::to_string(offsetof(jit::Klass, state)));
  }
}

TEST_CASE("a thread with a large stack has room for a monitor in every frame") {
  CHECK(run(mdarun_command("-Xss256k Promoting descends")).out == "true\n");
}

TEST_CASE("a monitor can be entered again from below many others") {
  CHECK(run(mdarun_command("Holding locks")).out == "200000\n");
}

TEST_CASE("what the first thread holds under its reservation keeps others out") {
  for (const char* options : {"background", "--eager"})
    CHECK(run(mdarun_command(fmt::format("{} Holding reserves", options))).out == "40\n");
}

TEST_CASE("a collection does not wait for the end of a long counted loop") {
  CHECK(run(mdarun_command("Holding counts")).out == "0\n");
}

TEST_CASE("an interrupt wakes a thread that reads from a channel") {
  const TempDir folder;
  REQUIRE(run({"mkfifo", folder / "fifo"}).status == 0);
  CHECK(run(mdarun_command("Holding reads " + folder / "fifo")).out == "ClosedByInterruptException\n");
}

TEST_CASE("closing a shared arena stops a thread that uses it before its memory is freed") {
  for (const char* options : {"background", "--tier baseline", "--tier baseline --probes plain"})
    CHECK(run(mdarun_command(fmt::format("{} --add-modules jdk.incubator.foreign Holding closes", options))).out ==
          "10\n");
}

TEST_CASE("H2 and Derby give java's results") {
  const std::string class_path = MDA_PROGRAMS ":" MDA_LIBRARIES;
  const RunResult expected = run({MDA_JAVA, "-XX:TieredStopAtLevel=1", "-cp", class_path, "Databases"});
  REQUIRE_MESSAGE(expected.status == 0, expected.err);
  for (const char* tier : {"baseline", "tiered"}) {
    const RunResult result = run({program_path("mdarun"), "--tier", tier, "-cp", class_path, "Databases"});
    CHECK_MESSAGE(result.out == expected.out, result.err);
  }
}

}  // namespace mda::test
