// mdadump record, on real JVMs.
#include <doctest/doctest.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tests/profile/hotspot/jdks.h>

#include <csignal>
#include <filesystem>
#include <thread>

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
  bool has_all_calls() const {
    if (!std::filesystem::exists(file)) return false;
    const Snapshot snapshot = read_snapshot(file);
    const auto method = std::ranges::find(snapshot.methods, "Known::countBranch", &Method::qualified_name);
    return method != snapshot.methods.end() && method->invocations == 7001u;
  }
  // The program waits for input once it has done its work.
  void await_counts(Child& child) const {
    child.read_until("ready");
    for (int tries = 0; tries < 1000 && !has_all_calls(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds{50});
    CHECK(contains(contents_of("/proc/" + std::to_string(child.pid()) + "/status"), "TracerPid:\t0\n"));
  }
  // Of 0 to 6,999, every seventh.
  void check_counts() const {
    REQUIRE(has_all_calls());
    const Snapshot snapshot = read_snapshot(file);
    CHECK(snapshot.data(method_named(snapshot, "Known::countBranch")).find(10).not_taken() == 1000);
  }

  TempDir folder;
  std::string file = folder / "recorded.mda";
};

TEST_CASE_FIXTURE(Recorder, "record saves the last profile of a JVM that ends by itself") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    Child child{recording(known(jdk))};
    await_counts(child);
    CHECK(child.finish().ends_with("ready\n"));
    check_counts();
    CHECK(std::remove(file.c_str()) == 0);
  }
}

TEST_CASE_FIXTURE(Recorder, "record saves a JVM that a signal ends, and passes on the status") {
  for (const Jdk& jdk : first_jdk()) {
    for (const auto& [signal, status] : {std::pair{SIGTERM, 128 + SIGTERM}, {SIGKILL, -1}}) {
      Child child{recording(known(jdk))};
      await_counts(child);
      CHECK(child.kill(signal) == status);
      child.finish();
      check_counts();
      CHECK(std::remove(file.c_str()) == 0);
    }
  }
}

TEST_CASE_FIXTURE(Recorder, "record follows a script, and keeps its last JVM") {
  for (const Jdk& jdk : first_jdk()) {
    Words command = known(jdk);
    command.insert(command.begin(), {"sh", "-c", "\"$1\" $0; \"$@\"; true", "--version"});
    Child child{recording(command)};
    await_counts(child);
    child.finish();
    check_counts();
  }
}

TEST_CASE_FIXTURE(Recorder, "record finds a JVM that a launcher starts from another thread") {
  for (const Jdk& jdk : first_jdk()) {
    Words command = known(jdk);
    command.insert(command.begin(), {"python3", "-c",
                                     "import subprocess, sys, threading\n"
                                     "threading.Thread(target=subprocess.run, args=[sys.argv[1:]]).start()"});
    Child child{recording(command)};
    await_counts(child);
    child.finish();
    check_counts();
  }
}

TEST_CASE_FIXTURE(Recorder, "record says when it has nothing to save") {
  CHECK(run(recording({"sh", "-c", "exit 5"})).status == 5);
  CHECK(Child{recording({"true"})}.finish() == "mdadump: " + file + " was not written: no JVM ran under true\n");
  const RunResult missing = run(recording({folder / "java"}));
  CHECK(missing.status == 127);
  CHECK(missing.err == "mdadump: cannot run " + folder / "java" + ": No such file or directory\n");
  CHECK(run(recording({})).status == 2);
  CHECK(files_in(folder.path()).empty());
}

}  // namespace
}  // namespace mda::test
