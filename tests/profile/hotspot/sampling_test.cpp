// CPU samples of live JVMs, against programs whose use of time is known by construction.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mda/profile/analysis/cpu_time.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/hotspot/process.h>
#include <mda/profile/hotspot/sampling/thread_sampler.h>
#include <mda/profile/hotspot/unwinder.h>
#include <mda/profile/snapshot/description.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tests/profile/hotspot/jdks.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cmath>
#include <cstring>
#include <random>

namespace mda::test {
namespace {

using analysis::CpuTime;

const Words split_apart{"-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Split::half",
                        "-XX:CompileCommand=dontinline,Split::third", "-XX:CompileCommand=dontinline,Split::sixth"};

// A kernel or container that refuses is no fault of mda's, and has a test of its own.
bool may_sample() {
  try {
    hotspot::PerfEvent::to_hold_ring(0);
    return true;
  } catch (const hotspot::SamplingRefused&) {
    return false;
  }
}

struct BusyJvm {
  BusyJvm(const Jdk& jdk, Words options, const Words& program)
      : process(java_command(jdk, (options.emplace_back("-Xmx256m"), options), program), folder.path()) {
    process.read_until("ready\n");
  }

  // A busy machine gives the JVM less CPU time, so it may take longer.
  Snapshot sample(uint64_t at_least, SourceOptions options = {}) const {
    options.sample_rate = 2000;
    for (options.sample_seconds = 1;; options.sample_seconds *= 2) {
      Snapshot snapshot = hotspot::read_process(process.pid(), options);
      REQUIRE(snapshot.samples);
      if (snapshot.samples->total() >= at_least) return snapshot;
      REQUIRE(options.sample_seconds < 30);
    }
  }

  TempDir folder;
  Child process;
};

analysis::MethodTime time_named(const CpuTime& time, std::string_view label) {
  for (const analysis::MethodTime& each : time.methods())
    if (each.method->label() == label) return each;
  return {};
}

double share_called(const CpuTime& time, std::string_view name) {
  for (const analysis::TimeShare& each : time.shares())
    if (each.name == name) return time.share(each.samples);
  return 0;
}

// To within five standard deviations of chance, and a point for the loops' own overhead.
void check_split(const Snapshot& snapshot) {
  const CpuTime time{snapshot};
  const auto round = static_cast<double>(time_named(time, "Split::round").total);
  REQUIRE(round > 0.6 * static_cast<double>(time.total()));
  for (const auto& [name, share] :
       {std::pair{"Split::half", 1 / 2.0}, {"Split::third", 1 / 3.0}, {"Split::sixth", 1 / 6.0}}) {
    const std::string method = name;
    CAPTURE(method);
    const double measured = static_cast<double>(time_named(time, method).self) / round;
    CHECK(std::abs(measured - share) < 0.01 + 5 * std::sqrt(share * (1 - share) / round));
  }
}

// The innermost frame's caller must be at a call of a method with that name, by the caller's own bytecode.
std::pair<uint64_t, uint64_t> calls_that_fit_bytecode(const CpuTime& time) {
  uint64_t fit = 0, all = 0;
  for (const SampleNode& node : time.samples().nodes) {
    if (node.caller == SampleNode::no_caller || node.samples == 0) continue;
    const SampledMethod& callee = time.samples().method_of(node);
    const SampledFrame& site = time.samples().nodes[node.caller].frame;
    const Method* caller = time.methods()[site.method].profile;
    if (callee.work != Work::java || !caller || !site.bci) continue;
    // The VM itself makes these calls, at any instruction that needs a class or a call site.
    if (callee.name == "<clinit>" || callee.name == "loadClass" || callee.class_name.starts_with("java.lang.invoke.") ||
        caller->class_name.starts_with("java.lang.invoke."))
      continue;
    all += node.samples;
    if (CallTarget::of(caller->reference_at(*site.bci).value_or("")).name() == callee.name) fit += node.samples;
  }
  return {fit, all};
}

TEST_SUITE("sampling" * doctest::skip(!may_sample())) {
  TEST_CASE("time is split as the program splits it, and a snapshot keeps it") {
    for (const Jdk& jdk : installed_jdks()) {
      CAPTURE(jdk.release);
      const BusyJvm jvm{jdk, split_apart, {"Split", "loops"}};
      const Snapshot snapshot = jvm.sample(1000);
      check_split(snapshot);
      const CpuTime time{snapshot};
      CHECK(time_named(time, "Split::main").total >= time_named(time, "Split::round").total * 99 / 100);
      CHECK(time_named(time, "Split::half").method->loader == "app");
      CHECK(snapshot.samples->detail == LeafDetail::compilation);
      write_snapshot(snapshot, jvm.folder / "a.mda");
      CHECK(read_snapshot(jvm.folder / "a.mda").samples == snapshot.samples);
    }
  }

  TEST_CASE("inlined methods get time only where the JVM recorded what is whose") {
    // C1 would inline `round` into its caller, and call the loops from there.
    const Words inlined{"-Xbatch",
                        "-XX:CompileCommand=quiet",
                        "-XX:CompileCommand=dontinline,Split::round",
                        "-XX:CompileCommand=inline,Split::half",
                        "-XX:CompileCommand=inline,Split::third",
                        "-XX:CompileCommand=inline,Split::sixth"};
    for (const Jdk& jdk : first_jdk()) {
      Words recorded = inlined;
      recorded.insert(recorded.end(), {"-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"});
      const Snapshot exact = BusyJvm{jdk, recorded, {"Split", "loops"}}.sample(1000);
      CHECK(exact.samples->detail == LeafDetail::exact);
      check_split(exact);

      const BusyJvm jvm{jdk, inlined, {"Split", "loops"}};
      const auto inlined_samples = [](const Snapshot& snapshot) {
        uint64_t samples = 0;
        for (const SampleNode& node : snapshot.samples->nodes) samples += node.frame.inlined ? node.samples : 0;
        return samples;
      };
      CHECK(inlined_samples(exact) > 500);
      CHECK(inlined_samples(jvm.sample(300)) == 0);
      SourceOptions guessing;
      guessing.guess_inlined = true;
      CHECK(inlined_samples(jvm.sample(300, guessing)) > 100);
    }
  }

  TEST_CASE("javac's stacks reach their root through calls that its bytecode has") {
    for (const Jdk& jdk : installed_jdks()) {
      CAPTURE(jdk.release);
      const BusyJvm jvm{jdk, {}, {"KeepsCompiling", "-d", ".", source_path("tests/profile/hotspot/java/Split.java")}};
      const Snapshot snapshot = jvm.sample(1500);
      const CpuTime time{snapshot};
      const uint64_t rooted = time_named(time, "KeepsCompiling::main").total;
      const auto [fit, calls] = calls_that_fit_bytecode(time);
      note_figure(fmt::format("JDK {}: {} stacks reach main, {} no root; {} of {} calls fit", jdk.release, rooted,
                              time.rootless(), fit, calls));
      CHECK(rooted > 200);
      CHECK(time.rootless() * 50 <= rooted);
      CHECK(fit * 100 >= calls * 97);
      for (const char* kind : {"compiler", "interpreter", "level_3"}) CHECK_MESSAGE(share_called(time, kind) > 0, kind);
    }
  }

  TEST_CASE("dispatch is its call site's time, and the collector and native code have their own") {
    for (const Jdk& jdk : installed_jdks()) {
      if (jdk.release != 8 && jdk.release != installed_jdks()[0].release) continue;  // 8 does not name its threads
      CAPTURE(jdk.release);
      const Snapshot calls = BusyJvm{jdk, {"-Xbatch"}, {"Split", "dispatch"}}.sample(500);
      const CpuTime time{calls};
      const uint64_t at_site = time_named(time, "Split::dispatch").dispatch;
      CHECK(time.share(at_site) > 0.05);
      CHECK(time.share(at_site) == doctest::Approx(share_called(time, "dispatch")).epsilon(0.02));
      for (const SampleNode& node : calls.samples->nodes) {
        if (calls.samples->method_of(node).work != Work::dispatch || node.samples < 10) continue;
        const uint16_t bci = calls.samples->nodes[node.caller].frame.bci.value_or(0);
        CHECK(method_named(calls, "Split::dispatch").reference_at(bci) == "Split$Step::next(I)I");
      }

      const Snapshot collecting = BusyJvm{jdk, {}, {"Split", "collector"}}.sample(500);
      CHECK(share_called(CpuTime{collecting}, "collector") > 0.5);

      const Words no_intrinsic{"-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockDiagnosticVMOptions",
                               "-XX:-UseAdler32Intrinsics"};
      const Snapshot summing = BusyJvm{jdk, no_intrinsic, {"Split", "native"}}.sample(500);
      const CpuTime native{summing};
      CHECK(share_called(native, "native") > 0.6);
      CHECK(native.share(time_named(native, "java.util.zip.Adler32::updateBytes").total) > 0.6);
    }
  }

  TEST_CASE("a JVM that keeps no profiles is sampled all the same") {
    for (const Jdk& jdk : first_jdk()) {
      const BusyJvm jvm{jdk, {"-Xbatch", "-XX:TieredStopAtLevel=1"}, {"Split", "loops"}};
      const RunResult time = mdadump({"time", std::to_string(jvm.process.pid()), "--sample", "0.3", "--rate", "2000"});
      CHECK_MESSAGE(contains(time.out, ": level 1 "), time.out, time.err);
      CHECK(contains(time.out, "Split::"));
    }
  }

  TEST_CASE("a stack that is too deep to copy keeps its inner frames, and says that it has no root") {
    for (const Jdk& jdk : first_jdk()) {
      const Snapshot snapshot = BusyJvm{jdk, split_apart, {"-Xss16m", "Split", "deep"}}.sample(20);
      const CpuTime time{snapshot};
      CHECK(time_named(time, "Split::deep").total > 0);
      CHECK(time_named(time, "Split::main").total < time.total() / 2);
      CHECK(time.rootless() >= time_named(time, "Split::round").total);
    }
  }

  TEST_CASE("threads that start later are sampled, however short their lives") {
    for (const Jdk& jdk : first_jdk()) {
      const BusyJvm jvm{jdk, split_apart, {"Split", "threads"}};
      const Snapshot snapshot = jvm.sample(1000);
      check_split(snapshot);
      // No thread is counted twice, though it may have both inherited events and been given its own.
      CHECK(snapshot.samples->total() * 500'000 < snapshot.samples->user_ns.value_or(0) * 5 / 4);
    }
  }

  TEST_CASE("with a ring for each thread, as on a large host, the busy thread is found") {
    for (const Jdk& jdk : first_jdk()) {
      const BusyJvm jvm{jdk, {}, {"Split", "loops"}};
      hotspot::ThreadSampler sampler{jvm.process.pid(), 2'000'000, hotspot::Rings::per_thread};
      std::map<uint32_t, size_t> samples;
      size_t most = 0;
      for (int turn = 0; turn < 300 && most < 100; ++turn) {
        std::this_thread::sleep_for(std::chrono::milliseconds{100});
        for (const hotspot::RawSample& each : sampler.take()) most = std::max(most, ++samples[each.thread]);
        sampler.follow_threads();
      }
      CHECK(most >= 100);
    }
  }

  TEST_CASE("one busy thread among 2,000 is found with 1,024 descriptors") {
    for (const Jdk& jdk : first_jdk()) {
      const BusyJvm jvm{jdk, split_apart, {"Split", "crowd"}};
      Words command{"prlimit", "--nofile=1024:1024"};
      for (const std::string& word : mdadump_command({"snapshot", std::to_string(jvm.process.pid()), "--sample", "5",
                                                      "--rate", "2000", "-o", jvm.folder / "a.mda"}))
        command.push_back(word);
      const RunResult result = run(command);
      REQUIRE_MESSAGE(result.status == 0, result.err);
      const Snapshot snapshot = read_snapshot(jvm.folder / "a.mda");
      CHECK(time_named(CpuTime{snapshot}, "Split::round").total > 100);
    }
  }

  TEST_CASE("damaged stacks and registers unwind to something or nothing, never to a crash") {
    for (const Jdk& jdk : first_jdk()) {
      const BusyJvm jvm{jdk, {}, {"KeepsCompiling", "-d", ".", source_path("tests/profile/hotspot/java/Split.java")}};
      const hotspot::ProcessMemory memory{jvm.process.pid()};
      hotspot::AttachedVm vm{memory, memory.libjvm()};
      hotspot::LiveCode code{vm};
      hotspot::ThreadSampler sampler{jvm.process.pid(), 1'000'000};
      std::mt19937_64 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): to be repeatable
      size_t tried = 0, rootless = 0;
      for (int turn = 0; turn < 100 && tried < 5000; ++turn) {
        std::this_thread::sleep_for(std::chrono::milliseconds{200});
        std::vector<hotspot::RawSample> samples = sampler.take();
        code.refresh();
        for (hotspot::RawSample& sample : samples) {
          const size_t words = sample.stack.size() / 8;
          const auto any_word = [&] { return &sample.stack[random() % words * 8]; };
          for (int damage = 0; damage < 20 && words != 0 && code.contains(sample.rip); ++damage, ++tried) {
            for (int i = 0; i < 8; ++i) std::memmove(any_word(), any_word(), 8);
            std::memcpy(std::array{&sample.rbp, &sample.rbx, &sample.r13, &sample.rax}[random() % 4], any_word(), 8);
            sample.rip += random() % 3;
            const hotspot::UnwoundStack stack = hotspot::unwind(code, sample, LeafDetail::exact);
            rootless += !stack.reaches_root;
            REQUIRE(
                std::ranges::all_of(stack.frames, [&](auto& frame) { return frame.method < code.methods().size(); }));
          }
        }
      }
      CHECK(rootless > tried / 10);
    }
  }
}

TEST_CASE("where the kernel refuses, a note names the setting, and the two reads go on") {
  for (const Jdk& jdk : first_jdk()) {
    const BusyJvm jvm{jdk, {}, {"Split", "loops"}};
    Snapshot snapshot;
    RunResult time;
    // As Docker's default profile does. The filter holds for this thread and its children alone.
    std::jthread{[&] {
      sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                              BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                              BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                              BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
      const sock_fprog program{std::size(filter), filter};
      ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
      ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
      SourceOptions options;
      options.sample_seconds = 0.2;
      snapshot = hotspot::read_process(jvm.process.pid(), options);
      time = mdadump({"time", std::to_string(jvm.process.pid()), "--sample", "0.1"});
    }}.join();
    CHECK_FALSE(snapshot.samples);
    CHECK(snapshot.activity);
    CHECK(std::ranges::count_if(snapshot.notes, [](auto& note) { return contains(note, "--cap-add PERFMON"); }) == 1);
    CHECK(time.status == 1);
    CHECK(contains(time.err, "kernel.perf_event_paranoid"));
    CHECK(std::ranges::count(time.err, '\n') == 1);
  }
}

}  // namespace
}  // namespace mda::test
