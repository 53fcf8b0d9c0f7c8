// Holds mdarun to HotSpot 17: one program must give the same output, exit status and profile on both.
#pragma once

#include <mda/tests/support/printout.h>
#include <mda/tests/support/support.h>

#include <string>
#include <vector>

namespace mda::test {

struct JavaProgram {
  std::vector<std::string> arguments;  // as both java and mdarun take them: options, main class, its arguments
  std::string input = {};
  bool counts_repeat = true;  // false if two runs may take different paths
};

// Runs on HotSpot's interpreter, profiling from each method's first call. The profile is printed to stderr.
RunResult ask_hotspot(const JavaProgram& program);
// The same, unless an earlier run left its answer in files named `stem`.*.
RunResult ask_hotspot_once(const JavaProgram& program, const std::string& stem);

// Runs on mdarun in every mode, and fails the current test on each difference from HotSpot's answer.
void check_every_mode(const JavaProgram& program, const RunResult& answer);

}  // namespace mda::test
