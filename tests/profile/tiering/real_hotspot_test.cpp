// Holds HotSpotPolicy to a real HotSpot 17: both must change tier, and mature, at the same call and iteration.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <mda/profile/tiering/policies.h>
#include <mda/tests/profile/tiering/profile_fixture.h>
#include <mda/tests/support/installed_jdks.h>
#include <mda/tests/support/support.h>

namespace {

using namespace mda::test;
using namespace mda::tiering;

struct History {
  uint64_t calls = 0, iterations = 0;
  std::string text;

  void note(const std::string& event) {
    text += fmt::format("{} at call {}, iteration {}\n", event, calls, iterations);
  }
  void note_compilation(uint32_t level, bool osr) { note(fmt::format("level {}{}", level, osr ? " OSR" : "")); }
};

// TierUp.work in a VM that does nothing but count, and obey the policy.
class ModelVm {
 public:
  explicit ModelVm(const Thresholds& thresholds) : policy_(thresholds) {}

  std::string run(uint64_t calls, uint64_t iterations) {
    while (history_.calls < calls) {
      mark(history_.calls);
      running_ = state_.level;
      count(Trigger::call);
      for (uint64_t i = 0; i < iterations; ++i) {
        mark(history_.iterations);
        count(Trigger::loop);
      }
    }
    return history_.text;
  }

 private:
  void mark(uint64_t& counter) {
    if (!mature_ && state_.profile != nullptr && profile_.mdo.is_mature(policy_.thresholds().maturity())) {
      mature_ = true;
      history_.note("mature");
    }
    ++counter;
  }

  // Once there is an MDO, its counters are the ones that notify.
  void count(Trigger trigger) {
    const uint64_t period = policy_.notification_period(running_, trigger);
    if (period == 0) return;
    const bool is_call = trigger == Trigger::call;
    uint64_t count = ++(is_call ? state_.invocations : state_.backedges);
    if (state_.profile != nullptr) {
      is_call ? profile_.mdo.count_invocations() : profile_.mdo.count_backedges();
      count = (is_call ? profile_.mdo.invocations() : profile_.mdo.backedges()).value_or(0);
    }
    if (count % period != 0) return;

    if (!is_call) {
      MethodState frame = state_;
      frame.level = running_;
      if (const uint32_t level = policy_.decide(frame, trigger).level; level != running_) {
        running_ = state_.osr_level = level;
        compile(level, true);
      }
    }
    if (const uint32_t level = policy_.decide(state_, Trigger::call).level; level != state_.level) {
      state_.level = level;
      compile(level, false);
    }
  }

  void compile(uint32_t level, bool osr) {
    history_.note_compilation(level, osr);
    state_.profile = &profile_.mdo;
  }

  HotSpotPolicy policy_;
  ProfileFixture profile_;
  MethodState state_;
  uint32_t running_ = interpreted;
  bool mature_ = false;
  History history_;
};

// A line of PrintCompilation ends "[%] b LEVEL TierUp::work [@ BCI] (N bytes)", and then says if the code was dropped.
std::string history_in(const std::string& output) {
  History history;
  std::string line;
  for (const char each : output) {
    if (each == 1 || each == 2) {
      ++(each == 1 ? history.calls : history.iterations);
    } else if (each != '\n') {
      line += each;
    } else {
      if (line == "mature") history.note(line);
      if (const size_t name = line.find(" TierUp::work "); name != std::string::npos && line.ends_with("bytes)"))
        history.note_compilation(static_cast<uint32_t>(line[line.find_last_not_of(' ', name)] - '0'),
                                 contains(line, "%"));
      line.clear();
    }
  }
  return history.text;
}

std::vector<std::string> with_jvmci(const std::string& tool, const std::vector<std::string>& arguments) {
  std::vector<std::string> command{tool, "--add-modules=jdk.internal.vm.ci"};
  for (const char* package : {"meta", "runtime"})
    command.push_back(fmt::format("--add-exports=jdk.internal.vm.ci/jdk.vm.ci.{}=ALL-UNNAMED", package));
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

}  // namespace

TEST_CASE("the HotSpot policy predicts each compilation of a real HotSpot 17, and JVMCI's maturity point" *
          doctest::skip(!installed_jdk(17))) {
  const auto jdk = installed_jdk(17);
  REQUIRE(jdk);
  struct Case {
    uint64_t calls, iterations;
    std::vector<std::string> flags;
  };
  const Case cases[] = {
      {6000, 0, {}},    // by invocations alone
      {3000, 7, {}},    // by invocations plus backedges
      {1000, 40, {}},   // held back by the least number of invocations
      {1, 110000, {}},  // by backedges alone, through OSR
      {9000,
       1,
       {"Tier3InvocationThreshold=700", "Tier4InvocationThreshold=6500", "Tier3InvokeNotifyFreqLog=8",
        "ProfileMaturityPercentage=33"}},
      {3000, 2, {"CompileThresholdScaling=0.3"}},
  };
  const TempDir classes;
  const RunResult javac =
      run(with_jvmci(jdk->tool("javac"), {"-d", classes.path(), source_path("tests/profile/tiering/TierUp.java")}));
  REQUIRE_MESSAGE(javac.status == 0, javac.err);

  for (const Case& each : cases) {
    std::vector<std::string> arguments{"-XX:+UnlockExperimentalVMOptions",
                                       "-XX:+EnableJVMCI",
                                       "-XX:-UseJVMCICompiler",
                                       "-XX:+UseSerialGC",
                                       "-Xbatch",
                                       "-XX:+PrintCompilation",
                                       "-XX:CompileCommand=quiet",
                                       "-XX:CompileCommand=compileonly,TierUp::work",
                                       "-XX:-Inline"};
    Thresholds thresholds;
    for (const std::string& flag : each.flags) {
      thresholds.set(flag);
      arguments.push_back("-XX:" + flag);
    }
    arguments.insert(arguments.end(),
                     {"-cp", classes.path(), "TierUp", std::to_string(each.calls), std::to_string(each.iterations)});
    const RunResult java = run(with_jvmci(jdk->tool("java"), arguments));
    REQUIRE_MESSAGE(java.status == 0, java.err);

    const std::string observed = history_in(java.out);
    CHECK(ModelVm{thresholds}.run(each.calls, each.iterations) == observed);
    for (const char* event : {"level 3", "mature", "level 4"}) CHECK(contains(observed, event));
  }
}
