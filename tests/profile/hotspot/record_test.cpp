// mdadump record, on real JVMs.
#include <doctest/doctest.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tests/profile/hotspot/jdks.h>

#include <csignal>

namespace mda::test {
namespace {

struct Recorder {
  Words recording(Words command) const {
    command.insert(command.begin(), {"record", "-o", file, "--"});
    return mdadump_command(command);
  }
  static Words known(const Jdk& jdk) {
    return java_command(jdk,
                        {"-Xbatch", "-XX:CompileCommand=exclude,Known::count*", "-XX:Tier0InvokeNotifyFreqLog=0",
                         "-XX:Tier0ProfilingStartPercentage=0"},
                        {"Known"});
  }
  // Of 0 to 6,999, every seventh.
  void check_counts() const {
    const Snapshot snapshot = read_snapshot(file);
    const Method& method = method_named(snapshot, "Known::countBranch");
    CHECK(method.invocations == 7001u);
    CHECK(snapshot.data(method).find(10).not_taken() == 1000);
  }

  TempDir folder;
  std::string file = folder / "recorded.mda";
};

TEST_CASE_FIXTURE(Recorder, "record saves the last profile of a JVM that ends by itself") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    const RunResult result = run(recording(known(jdk)));
    CHECK(result.status == 0);
    CHECK(result.err.empty());
    CHECK(result.out.ends_with("ready\n"));
    check_counts();
    CHECK(std::remove(file.c_str()) == 0);
  }
}

TEST_CASE_FIXTURE(Recorder, "record saves a JVM that a signal ends, and passes on the status") {
  for (const Jdk& jdk : first_jdk()) {
    for (const auto& [signal, status] : {std::pair{SIGTERM, 128 + SIGTERM}, {SIGKILL, -1}}) {
      Child child{recording(known(jdk))};
      child.read_until("ready");
      CHECK(child.kill(signal) == status);
      check_counts();
      CHECK(std::remove(file.c_str()) == 0);
    }
  }
}

TEST_CASE_FIXTURE(Recorder, "record follows a script, and keeps its last JVM") {
  for (const Jdk& jdk : first_jdk()) {
    Words command = known(jdk);
    command.insert(command.begin(), {"sh", "-c", "\"$1\" $0; \"$@\"; exit 7", "--version"});
    CHECK(run(recording(command)).status == 7);
    check_counts();
  }
}

TEST_CASE_FIXTURE(Recorder, "record says when it has nothing to save") {
  const RunResult no_jvm = run(recording({"sh", "-c", "exit 5"}));
  CHECK(no_jvm.status == 5);
  CHECK(no_jvm.err == "mdadump: " + file + " was not written: no JVM ended under sh\n");
  const RunResult missing = run(recording({folder / "java"}));
  CHECK(missing.status == 127);
  CHECK(missing.err == "mdadump: cannot run " + folder / "java" + ": No such file or directory\n");
  CHECK(run(recording({})).status == 2);
  CHECK(files_in(folder.path()).empty());
}

}  // namespace
}  // namespace mda::test
