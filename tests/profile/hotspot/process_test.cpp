// Live JVMs, against arithmetic and against what they print themselves.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/hotspot/process.h>
#include <mda/profile/hotspot/running_jvms.h>
#include <mda/profile/hotspot/vm_reader.h>
#include <mda/profile/snapshot/constants.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tests/profile/hotspot/jdks.h>
#include <mda/tests/support/printout.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <functional>
#include <thread>

namespace mda::test {
namespace {

using doctest::Contains;
using hotspot::read_process;

// A process's memory, with a hook on each read.
struct WatchedMemory : hotspot::Memory {
  using Hook = std::function<void(std::span<uint8_t>)>;
  WatchedMemory(uint32_t pid, Hook after_read) : process(pid), hook(std::move(after_read)) {}
  bool read(hotspot::Address address, std::span<uint8_t> out) const override {
    const bool found = process.read(address, out);
    hook(out);
    return found;
  }
  Snapshot snapshot() const { return hotspot::read_vm(*this, process.libjvm()); }

  hotspot::ProcessMemory process;
  Hook hook;
};

// As if the VM called a field or flag something else.
Snapshot read_without_name(uint32_t pid, std::string_view name) {
  const auto misspell = [&](std::span<uint8_t> bytes) {
    for (auto at = bytes.begin(); (at = std::search(at, bytes.end(), name.begin(), name.end())) != bytes.end();)
      *at = '?';
  };
  return WatchedMemory{pid, misspell}.snapshot();
}

void check_javac_against_printout(const Jdk& jdk, Words options) {
  CAPTURE(jdk.release);
  CAPTURE(options.front());
  const TempDir folder;
  options.insert(options.end(), {"-Xbatch", "-Xmx256m", "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintMethodData"});
  Child jvm{java_command(jdk, options, {"RunsJavac", "-d", ".", source_path("tests/profile/hotspot/java/Known.java")}),
            folder.path()};
  jvm.read_until("interpreter_invocation_count");  // its last Java code has run, and the full pipe holds it there
  const Snapshot snapshot = read_process(jvm.pid());
  const Comparison comparison = compare_with_printout(snapshot, parse_printout(jvm.finish()));
  for (const std::string& difference : comparison.differences) FAIL_CHECK(difference);
  for (const Method* method : comparison.unprinted) FAIL_CHECK("not printed: ", method->signature());
  CHECK(snapshot.skipped.empty());
  CHECK(comparison.records > 5000);
  note_figure(fmt::format("JDK {} {}: {} records agree", jdk.release, options.front(), comparison.records));
}

TEST_CASE("a live JVM's counts are the true ones, and a snapshot keeps them") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    KnownJvm jvm{jdk};
    const Snapshot snapshot = read_process(jvm.process.pid());
    check_known_counts(snapshot);
    CHECK(snapshot.vm.version.value_or("").starts_with(jdk.release == 8 ? "1.8.0_" : std::to_string(jdk.release)));
    CHECK(snapshot.process.command == "Known");
    CHECK(snapshot.flag("Tier4InvocationThreshold") == 5000);
    CHECK(method_named(snapshot, "java.lang.String::length").loader == "bootstrap");

    const std::string class_file = contents_of(test_classes() + "/Known.class");
    for (const Method& method : snapshot.methods)
      if (method.class_name == "Known")
        CHECK_MESSAGE(contains(class_file, std::string{method.bytecode.begin(), method.bytecode.end()}), method.name);

    const std::string file = jvm.folder / "known.mda";
    REQUIRE(mdadump({"snapshot", std::to_string(jvm.process.pid()), "-o", file}).status == 0);
    const Snapshot saved = read_snapshot(file);
    check_known_counts(saved);
    CHECK(saved.layout == snapshot.layout);
    CHECK(method_named(saved, "Known::countLoop").barred_from_baseline == true);  // known.options excludes it
    CHECK(method_named(saved, "Known::optimized").barred_from_baseline == false);
    const std::vector<Constant>& constants = method_named(saved, "Known::countLoop").constants;
    REQUIRE(constants.size() == 1);
    CHECK(constants[0].digest == text_digest(PoolTag::string, "text"));
    CHECK(method_named(saved, "Known::countLoop") == method_named(snapshot, "Known::countLoop"));
    if (jdk.release > 8) check_known_printout(snapshot, jvm.process.finish());
  }
}

TEST_CASE("every record of a JVM that has run javac agrees with PrintMethodData") {
  for (const Jdk& jdk : installed_jdks()) {
    if (jdk.release == 8) continue;  // it cannot print them
    check_javac_against_printout(jdk, {"-XX:+UseG1GC"});
    // The tests of Known have the serial collector, and each of these options changes other records.
    check_javac_against_printout(
        jdk, {"-XX:TypeProfileLevel=222", "-XX:TypeProfileWidth=4", "-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC"});
  }
}

TEST_CASE("a fresh replay file holds what the JVM holds, whatever the row count") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    const KnownJvm jvm{jdk, {"-XX:TypeProfileWidth=3", "-XX:TypeProfileLevel=222"}};
    const Words files = files_in(jvm.folder.path(), ".log");
    const auto by_c2 = std::find_if(files.begin(), files.end(), [](const std::string& file) {
      return contains(contents_of(file), "compile Known optimized (ILKnown$Shape;)I -1 4");
    });
    REQUIRE(by_c2 != files.end());
    const Snapshot replay = open_source(*by_c2);
    CHECK(replay.layout.type_profile_width == 3);
    check_replay_against_jvm(replay, read_process(jvm.process.pid()));
  }
}

TEST_CASE("watch keeps a file of metrics fresh, and says there when the JVM has ended") {
  for (const Jdk& jdk : first_jdk()) {
    KnownJvm jvm{jdk};
    const std::string file = jvm.folder / "jvm.prom";
    Child watch{mdadump_command(
        {"watch", std::to_string(jvm.process.pid()), "--interval", "0.05", "--format", "metrics", "-o", file})};
    const auto next_version = [&](const std::string& last) {
      for (int tries = 0; tries < 3000; ++tries, std::this_thread::sleep_for(std::chrono::milliseconds{20}))
        if (std::filesystem::exists(file) && contents_of(file) != last) return contents_of(file);
      throw Error("the file did not change");
    };
    const std::string second = next_version(next_version(""));
    CHECK(contains(second, "\nmda_up 1\n"));
    CHECK(contains(second, "\nmda_code_cache_reserved_bytes 16777216\n"));  // as known.options sets it
    jvm.process.kill(SIGKILL);
    CHECK(contains(watch.finish(), "has ended"));
    CHECK(contents_of(file).ends_with("gauge\nmda_up 0\n"));
  }
}

TEST_CASE("maturity follows the JVM's own thresholds") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    KnownJvm jvm{jdk, {"-XX:Tier4InvocationThreshold=50000", "-XX:Tier4CompileThreshold=100000"}};
    const Snapshot snapshot = read_process(jvm.process.pid());
    CHECK(snapshot.is_mature(method_named(snapshot, "Known::countBranch")) == false);  // 7,000 calls of 10,000
    CHECK(snapshot.is_mature(method_named(snapshot, "Known::optimized")) == true);     // 20,000
    CHECK(method_named(snapshot, "Known::optimized").level == 3u);
  }
}

TEST_CASE("a debugger's breakpoint does not show in the bytecode, and a redefined class is read once") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    KnownJvm jvm{jdk, {"-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"}};
    const std::string& output = jvm.process.read_until("ready");
    const std::string port = std::to_string(std::stoi(output.substr(output.find("address: ") + 9)));
    const Method before = method_named(read_process(jvm.process.pid()), "Known::countLoop");

    Child debugger{{"jdb", "-attach", "127.0.0.1:" + port}};
    debugger.send("stop at Known:41\n");
    debugger.read_until("Set breakpoint");
    const Method after = method_named(read_process(jvm.process.pid()), "Known::countLoop");
    CHECK(after.bytecode == before.bytecode);
    CHECK(after.references == before.references);

    debugger.send("redefine Known " + test_classes() + "/Known.class\nclasspath\n");
    debugger.read_until("base directory");
    const Snapshot redefined = read_process(jvm.process.pid());
    CHECK(redefined.skipped.empty());
    CHECK(std::count_if(redefined.methods.begin(), redefined.methods.end(),
                        [](const Method& method) { return method.qualified_name() == "Known::countLoop"; }) <= 1);
  }
}

TEST_CASE("the compiled IR size is the one that JVMCI stored") {
  for (const Jdk& jdk : installed_jdks()) {
    if (jdk.release == 8 || jdk.release >= 27) continue;  // no JVMCI
    CAPTURE(jdk.release);
    Child jvm{java_command(
        jdk,
        {"-Xbatch", "-XX:+UnlockExperimentalVMOptions", "-XX:+EnableJVMCI", "-XX:-UseJVMCICompiler",
         "--add-modules=jdk.internal.vm.ci", "--add-exports=jdk.internal.vm.ci/jdk.vm.ci.runtime=ALL-UNNAMED",
         "--add-exports=jdk.internal.vm.ci/jdk.vm.ci.meta=ALL-UNNAMED"},
        {"IrSize"})};
    jvm.read_until("ready\n");
    const Snapshot snapshot = read_process(jvm.pid());
    CHECK(snapshot.data(method_named(snapshot, "IrSize::sized")).compiled_ir_size() == 4321u);
  }
}

TEST_CASE("reads of a JVM that loads and unloads classes lose no long-lived class") {
  const uint64_t reads = setting("MDA_TEST_CHURN_READS", 40);
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    Child jvm{java_command(
        jdk, {"-XX:+UseSerialGC", "-Xmx16m", "-XX:Tier0InvokeNotifyFreqLog=0", "-XX:Tier0ProfilingStartPercentage=0"},
        {"Churn", test_classes() + "/Churn$Brief.class"})};
    jvm.read_until("ready\n");
    int with_brief = 0, with_skips = 0;
    for (uint64_t i = 0; i < reads; ++i) {
      const Snapshot snapshot = read_process(jvm.pid());
      snapshot.check();
      REQUIRE(method_named(snapshot, "Churn::longLived").invocations >= 80u);
      REQUIRE(method_named(snapshot, "java.lang.String::hashCode").is_jdk);
      with_brief += std::any_of(snapshot.methods.begin(), snapshot.methods.end(), [](const Method& method) {
        return method.class_name == "Churn$Brief" && method.loader == "Churn$BriefLoader#2";
      });
      with_skips += !snapshot.skipped.empty();
    }
    CHECK(with_brief > 0);
    note_figure(fmt::format("JDK {}: {} of {} reads skipped something", jdk.release, with_skips, reads));
  }
}

TEST_CASE("a JVM is read after its libjvm.so was deleted") {
  for (const Jdk& jdk : first_jdk()) {
    const KnownJvm original{jdk};
    const TempDir proc, copy;
    const std::string pid = std::to_string(original.process.pid());
    REQUIRE(::symlink(("/proc/" + pid).c_str(), (proc / pid).c_str()) == 0);
    REQUIRE(::symlink("/proc/self", (proc / "1").c_str()) == 0);
    const std::vector<hotspot::RunningJvm> listed = hotspot::list_jvms(proc.path());
    REQUIRE(listed.size() == 1);
    CHECK(listed[0].pid == original.process.pid());
    CHECK(listed[0].main == "Known");

    // The JVM finds its home from its library's path, so the copy stands in a tree of links.
    const std::string script =
        R"(home=${1%/lib/server/*}; cp -rs "$home/." . && rm lib/server/libjvm.so && cp "$1" lib/server)";
    REQUIRE(run({"sh", "-c", script, "sh", listed[0].libjvm.value_or("")}, {.folder = copy.path()}).status == 0);
    const KnownJvm jvm{jdk, {"-XXaltjvm=" + copy / "lib/server"}};
    REQUIRE(::unlink((copy / "lib/server/libjvm.so").c_str()) == 0);
    REQUIRE(contains(run({"cat", "/proc/" + std::to_string(jvm.process.pid()) + "/maps"}).out, "libjvm.so (deleted)"));
    check_known_counts(read_process(jvm.process.pid()));
  }
}

TEST_CASE("a process that is no JVM, or is gone, is named as such") {
  Child other{{"sh", "-c", "echo ready; read line"}};
  other.read_until("ready");
  CHECK_THROWS_WITH(read_process(other.pid()), Contains("(sh) is not a JVM"));
  other.kill(SIGKILL);
  CHECK_THROWS_WITH(read_process(other.pid()), Contains("no process has pid"));
  CHECK_THROWS_WITH(open_source("99999999999999999999"), Contains("no process has pid"));
}

TEST_CASE("a JVM that cannot be read says why") {
  for (const Jdk& jdk : installed_jdks()) {
    CAPTURE(jdk.release);
    const KnownJvm interpreted{jdk, {"-Xint"}};
    CHECK_THROWS_WITH(read_process(interpreted.process.pid()), Contains("-Xint, so it keeps no profiles"));

    const KnownJvm first_tier{jdk, {"-XX:TieredStopAtLevel=1"}};
    CHECK_THROWS_WITH(read_process(first_tier.process.pid()), Contains("TieredStopAtLevel=1, so it keeps no profiles"));
    const RunResult code = mdadump({"code", std::to_string(first_tier.process.pid()), "--method", "Known::optimized"});
    CHECK_MESSAGE(contains(code.out, "level 1"), code.out, code.err);
    CHECK(contains(code.out, "keeps no profiles"));

    const TempDir folder;
    const Child paused{java_command(jdk, {"-XX:+UnlockDiagnosticVMOptions", "-XX:+PauseAtStartup"}, {"Known"}),
                       folder.path()};
    for (int i = 0; i < 6000 && files_in(folder.path()).empty(); ++i) ::usleep(10'000);
    CHECK_THROWS_WITH(read_process(paused.pid()), Contains("still starting"));

    KnownJvm wide{jdk, {"-XX:TypeProfileWidth=4"}};
    CHECK_THROWS_WITH(read_without_name(wide.process.pid(), "TypeProfileWidth"), Contains("profiles do not decode"));
    CHECK_THROWS_WITH(read_without_name(wide.process.pid(), "_method_counters"), Contains("its tables lack Method::"));

    int reads = 0;
    const WatchedMemory dying{wide.process.pid(), [&](auto) {
                                if (++reads == 200) wide.process.kill(SIGKILL);
                              }};
    CHECK_THROWS_WITH(dying.snapshot(), Contains("exited while it was being read"));
  }
}

TEST_CASE("a JVM that may not be read names the rules") {
  for (const Jdk& jdk : first_jdk()) {
    // Without capabilities, even root may not read a process that has them.
    if (::geteuid() != 0) {
      MESSAGE("This needs a JVM with more rights than the reader, so it runs only as root.");
      return;
    }
    const KnownJvm jvm{jdk};
    Words command{"setpriv", "--bounding-set=-all", "--inh-caps=-all"};
    for (const std::string& word : mdadump_command({std::to_string(jvm.process.pid())})) command.push_back(word);
    const RunResult result = run(command);
    CHECK(result.status == 1);
    for (const char* part : {"permission denied", "same user", "ptrace_scope", "CAP_SYS_PTRACE"})
      CHECK_MESSAGE(contains(result.err, part), result.err);
  }
}

}  // namespace
}  // namespace mda::test
