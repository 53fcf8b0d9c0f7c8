// Holds mdarun to HotSpot 17: one program must give the same output, exit status and profile on both.
#pragma once

#include <mda/tests/oracle/counts.h>
#include <mda/tests/support/printout.h>
#include <mda/tests/support/support.h>

#include <optional>
#include <string>
#include <vector>

namespace mda::test {

// The classes whose counts are the same in every run.
enum class Repeats { nothing, own_classes, all_classes };

struct JavaProgram {
  std::vector<std::string> arguments;  // as both java and mdarun take them: options, main class, its arguments
  std::string input = {};
  Repeats repeats = Repeats::own_classes;
  bool has_bad_bytecode = false;  // so some compilations must fail
  bool is_batch = false;          // of many programs
};

// Options that make code hot after a few dozen calls: soon, but unlike --eager with a profile to go by.
inline constexpr char warm_options[] =
    "--set Tier4InvocationThreshold=32 --set Tier4MinInvocationThreshold=16 --set Tier4CompileThreshold=400 "
    "--set Tier4BackEdgeThreshold=1000 --set Tier3InvokeNotifyFreqLog=4 --set Tier3BackedgeNotifyFreqLog=7 "
    "--set MinBranchSamples=16 -Xbatch";

struct ProfiledRun : RunResult {
  std::optional<Snapshot> snapshot;  // none after a crash
};

ProfiledRun run_on_mdarun(const JavaProgram& program, const std::string& options);
// Fails the current test for each method whose counts differ from those under --probes plain.
void check_counts(const Counts& plain, const Counts& counts);
Counts repeating_counts(const JavaProgram& program, const Snapshot& snapshot);

// Runs on HotSpot's interpreter, profiling from each method's first call. The profile is printed to stderr.
RunResult ask_hotspot(const JavaProgram& program);
// The same, unless an earlier run left its answer in files named `stem`.*.
RunResult ask_hotspot_once(const JavaProgram& program, const std::string& stem);

// Runs on mdarun in every mode, and fails the current test on each difference from HotSpot's answer.
void check_every_mode(const JavaProgram& program, const RunResult& answer);

}  // namespace mda::test
