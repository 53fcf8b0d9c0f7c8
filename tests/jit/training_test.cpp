// mdarun --profile-in: it changes when code is compiled and what that guesses, but no result and no count.
#include <mda/profile/method_data_writer.h>
#include <mda/tests/jit/profiled_run.h>
#include <mda/tests/support/child.h>

#include <random>

namespace mda::test {
namespace {

size_t traps_in_weigh(const ProfiledRun& run) {
  const auto& traps = run.snapshot.events.compiler->deoptimizations;
  return static_cast<size_t>(std::ranges::count_if(traps, [](auto& trap) { return trap.site.method.name == "weigh"; }));
}

void check_early_code(const std::string& training) {
  const ProfiledRun same{"--profile-in " + training + " Trained 100 0 1"};
  CHECK(same.result.out == "400\n");
  CHECK(same.method("Trained::weigh").level == 4U);
  CHECK(same.method("Trained::weigh").invocations == 2U);
  CHECK(traps_in_weigh(same) == 0);

  const ProfiledRun other{"--profile-in " + training + " Trained 100 0 -1"};
  CHECK(other.result.out == "0\n");
  CHECK(traps_in_weigh(other) == 1);
}

}  // namespace

TEST_CASE("what was hot in a training is compiled at once, with its guesses") {
  CHECK(ProfiledRun{"Trained 100 0 1"}.method("Trained::weigh").level == 3U);
  for (const std::string tier : {"baseline", "tiered"})
    check_early_code(ProfiledRun{"--tier " + tier + " Trained 20000 0 1"}.path);
}

TEST_CASE("HotSpot's profile serves as a training") {
  const TempDir folder;
  Child java{{MDA_JAVA, "-Xbatch", "-cp", MDA_PROGRAMS, "Trained", "20000", "0", "1", "waits"}};
  java.read_until("80000\n");
  REQUIRE(mdadump({"snapshot", std::to_string(java.pid()), "-o", folder / "java.mda"}).status == 0);
  check_early_code(folder / "java.mda");
}

TEST_CASE("a training that saw more is not guessed against") {
  const ProfiledRun training{"--tier baseline Trained 20000 1 -1"};
  const ProfiledRun run{"--profile-in " + training.path + " Trained 100 1 -1"};
  CHECK(run.result.out == "50\n");
  CHECK(run.method("Trained::weigh").level == 4U);
  CHECK(traps_in_weigh(run) == 0);
}

TEST_CASE("no training adds to the counts, not even one whose cells and classes are shuffled") {
  const ProfiledRun training{"--tier baseline Trained 20000 0 1"},
      plain{"--tier baseline --probes plain Trained 900 1 -1"};
  Snapshot wrong = training.snapshot;
  std::minstd_rand chance;
  for (auto& [klass, name] : wrong.classes)
    name = std::next(training.snapshot.classes.begin(), std::ssize(name) % 9)->second;
  for (Method& method : wrong.methods) {
    method.level = 4;
    MethodDataWriter mdo{method.mdo, wrong.layout};
    mdo.set_invocations(chance() % 2 == 0 ? 0 : UINT64_MAX);
    for (const Record& record : mdo.records())
      if (record.kind() == Kind::branch)
        mdo.set_cell(record, chance() % 2 == 0 ? cell::taken : cell::not_taken, UINT64_MAX);
  }
  write_snapshot(wrong, training.folder / "wrong.mda");
  for (const std::string& path : {training.path, training.folder / "wrong.mda"}) {
    const ProfiledRun run{"--tier baseline --verify-ir --profile-in " + path + " Trained 900 1 -1"};
    CHECK(run.result.out == "-2350\n");
    for (const Method& method : plain.snapshot.methods) {
      if (method.is_jdk) continue;
      const Method& own = run.method(method.qualified_name());
      CHECK(own.invocations == method.invocations);
      for (const Record& record : plain.snapshot.data(method).records())
        CHECK(run.snapshot.data(own).find(record.bci()).execution_count() == record.execution_count());
    }
  }
}

TEST_CASE("a training that cannot be read is refused before the program starts") {
  const RunResult result = run(mdarun_command("--profile-in " MDA_PROGRAMS " Trained 1 0 1"));
  CHECK(result.status != 0);
  CHECK(result.out.empty());
  CHECK(result.err.find("not an mda snapshot") != std::string::npos);
}

}  // namespace mda::test
