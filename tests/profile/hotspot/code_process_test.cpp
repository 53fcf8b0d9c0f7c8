// The compiled code of live JVMs and their cores, against jcmd and -XX:+LogCompilation.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/hotspot/process.h>
#include <mda/profile/hotspot/running_jvms.h>
#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/task_status.h>
#include <mda/tests/profile/hotspot/compiler_log.h>
#include <mda/tests/profile/hotspot/jdks.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace mda::test {
namespace {

using hotspot::read_process;

Words logging_options(const TempDir& folder, Words options) {
  options.insert(options.end(), {"-XX:+UseSerialGC", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation",
                                 "-XX:LogFile=" + folder / "log.xml"});
  return options;
}

double part_of(size_t part, size_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

TEST_CASE("the code of a JVM that has run javac agrees with jcmd and with the compilers' log, live and in a core") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    const TempDir folder;
    Words program{"WarmsJavac", std::to_string(setting("MDA_TEST_JAVAC_ROUNDS", 3)), "-nowarn", "-d", "."};
    for (const char* name : {"hotspot/java/Known.java", "hotspot/java/Churn.java", "troubles/Troubles.java"})
      program.push_back(source_path(std::string{"tests/profile/"} + name));
    Child jvm{java_command(jdk,
                           logging_options(folder, {"-Xbatch", "-Xmx64m", "-XX:ReservedCodeCacheSize=48m",
                                                    "-XX:CompressedClassSpaceSize=32m"}),
                           program),
              folder.path()};
    jvm.wait_until_idle();

    const auto code_list = [&] {
      return jdk.release == 8 ? "" : run({jdk.tool("jcmd"), std::to_string(jvm.pid()), "Compiler.codelist"}).out;
    };
    const std::string before = code_list();
    const Snapshot live = read_process(jvm.pid()), dumped = hotspot::read_core(dump_core(jvm.pid(), folder));
    const std::string after = code_list();
    jvm.finish();
    const std::string log = contents_of(folder / "log.xml");
    CHECK((decode_snapshot(encode_snapshot(live)).code == live.code));
    CHECK_FALSE(dumped.skipped.contains("compilations"));  // nothing changes under the read of a core

    for (const Snapshot* snapshot : {&live, &dumped}) {
      REQUIRE(snapshot->code);
      CHECK(snapshot->health.compiler_enabled == true);
      CHECK(snapshot->health.code_cache_reserved == 48u << 20);
      const CodeListComparison listed = compare_with_code_list(*snapshot, before, after);
      for (const std::string& difference : listed.differences) FAIL_CHECK(difference);
      CHECK((jdk.release == 8 || listed.stable_lines > 1000));  // 8 has no such command

      const CompilerLogComparison logged = compare_with_compiler_log(*snapshot, log);
      for (const std::string& difference : logged.differences) FAIL_CHECK(difference);
      std::string disagreements;
      for (const auto& [what, count] : logged.disagreements) disagreements += std::to_string(count) + " " + what + "; ";
      CAPTURE(disagreements);
      REQUIRE(logged.refusals > 100);
      CHECK(part_of(logged.refusals_found, logged.refusals) >= 0.98);
      CHECK(part_of(logged.reasons_agreed, logged.reasons) >= 0.95);
      CHECK(part_of(logged.reasons, logged.refusals) >= 0.5);
      CHECK(part_of(logged.scopes_logged, logged.scopes) >= 0.99);
      CHECK(part_of(logged.traps_logged, logged.traps) >= 0.95);
      note_figure(fmt::format("JDK {}: {} lines agree; {} of {} refusals found; {} of {} reasons agree", jdk.release,
                              listed.stable_lines, logged.refusals_found, logged.refusals, logged.reasons_agreed,
                              logged.reasons));
    }
  }
}

TEST_CASE("code that is freed and made again under the read is skipped, and never misread") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    const TempDir folder;
    Child jvm{java_command(jdk,
                           logging_options(folder, {"-Xmx16m", "-Xbatch", "-XX:ReservedCodeCacheSize=4m",
                                                    "-XX:Tier0InvokeNotifyFreqLog=0", "-XX:Tier3InvocationThreshold=2",
                                                    "-XX:Tier3MinInvocationThreshold=1"}),
                           {"Churn", test_classes() + "/Churn$Brief.class"}),
              folder.path()};
    jvm.read_until("ready\n");
    std::vector<Snapshot> reads;
    uint64_t skipped = 0;
    for (uint64_t left = setting("MDA_TEST_CHURN_READS", 20); left > 0; --left) {
      Snapshot& snapshot = reads.emplace_back(read_process(jvm.pid()));
      REQUIRE_MESSAGE(snapshot.code, snapshot.notes.at(0));
      snapshot.check();
      snapshot.methods = {};
      skipped += snapshot.skipped["compilations"];
    }
    jvm.kill(SIGTERM);
    const std::string log = contents_of(folder / "log.xml");
    CHECK(reads.front().code->compilations.back().id < reads.back().code->compilations.back().id);
    size_t compared = 0;
    for (const Snapshot& snapshot : reads) {
      const CompilerLogComparison logged = compare_with_compiler_log(snapshot, log);
      for (const std::string& difference : logged.differences) FAIL_CHECK(difference);
      compared += logged.compilations;
    }
    CHECK(compared > 10 * reads.size());  // one read may come just after the VM has swept nearly all of its code
    note_figure(fmt::format("JDK {}: {} reads skipped {} compilations", jdk.release, reads.size(), skipped));
  }
}

TEST_CASE("the last deoptimization is remembered, and compilations are listed with what is known of them") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    const KnownJvm jvm{jdk};
    const Snapshot snapshot = read_process(jvm.process.pid());
    CHECK(snapshot.health.queued == 0u);
    CHECK(snapshot.health.deoptimizations >= 1u);
    CHECK(snapshot.health.code_cache_fills == 0u);
    CHECK((*snapshot.checked_type("java.lang.String") == CheckedType{"java.lang.String", false, false}));

    const CompilerEvents events = known_compiler_events(snapshot).value();
    const auto trap =
        std::ranges::find_if(events.deoptimizations, [](auto& each) { return each.site.method.name == "deoptimized"; });
    REQUIRE(trap != events.deoptimizations.end());
    CHECK(trap->site.line == 52u);
    CHECK(trap->reason == "unstable_if");
    CHECK(std::ranges::any_of(events.compilations,
                              [](auto& each) { return each.method.name == "optimized" && each.level == 4; }));
    CHECK(std::ranges::any_of(events.compilations, &Compilation::is_timed));

    SourceOptions no_code;
    no_code.code = false;
    const Snapshot bare = read_process(jvm.process.pid(), no_code);
    CHECK_FALSE(bare.code);
    CHECK(is_same_process(bare, snapshot));
    if (jdk.release != 17) continue;
    const std::string recording = jvm.folder / "known.jfr";
    REQUIRE(mdadump({"compilations", std::to_string(jvm.process.pid()), "--jfr", recording}).status == 0);
    CHECK(contains(run({jdk.tool("jfr"), "print", "--events", "jdk.Compilation", recording}).out, "Known.optimized("));
  }
}

TEST_CASE("a JVM is read, or said to be starting, at any moment of its start") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    for (int starts = 0; starts < 5; ++starts) {
      const TempDir folder;
      const Child jvm{java_command(jdk, {"-XX:+UseSerialGC"}, {"Known"}), folder.path()};
      for (std::string error = "still starting"; !error.empty();) {
        REQUIRE_MESSAGE((contains(error, "still starting") || contains(error, "is not a JVM")), error);
        try {
          CHECK(read_process(jvm.pid()).code);
          error.clear();
        } catch (const Error& refusal) {
          error = refusal.what();
        }
      }
    }
  }
}

TEST_CASE("a JVM whose first thread has exited is still read") {
  for (const Jdk& jdk : first_jdk()) {
    const std::string libjvm = hotspot::ProcessMemory{KnownJvm{jdk}.process.pid()}.libjvm().front().path;
    Child host{{"python3", source_path("tests/profile/hotspot/leaves_jvm_running.py"), libjvm}};
    host.read_until("ready\n");
    const std::string pid = std::to_string(host.pid());
    while (!contains(run({"cat", "/proc/" + pid + "/stat"}).out, ") Z ")) std::this_thread::yield();
    CHECK(read_process(host.pid()).health.compiler_enabled == true);
    CHECK(std::ranges::count(hotspot::list_jvms(), host.pid(), &hotspot::RunningJvm::pid) == 1);
    CHECK_FALSE(has_ended(host.pid()));
  }
}

}  // namespace
}  // namespace mda::test
