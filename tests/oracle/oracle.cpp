// Runs a program on HotSpot and in each mode of mdarun, and compares the results.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/files.h>
#include <mda/tests/oracle/oracle.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace mda::test {
namespace {

struct Mode {
  const char* options;
  bool counts_everything;  // the optimizing tier has no probes
};

constexpr Mode modes[] = {
    {"--tier baseline --probes plain", true},
    {"--tier baseline", true},
    {"--tier baseline --eager --verify-ir", true},
    {"--tier baseline --eager --stress 1", true},
    {"--tier tiered", false},
    {"--tier tiered --eager --verify-ir", false},
    {"--tier tiered --eager --stress 2", false},
};

constexpr char hotspot_options[] =
    "-XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:+PrintMethodData -XX:+DisplayVMOutputToStderr "
    // Nothing is compiled, since C1 loses counts.
    "-XX:CompileCommand=quiet -XX:CompileCommand=exclude,*::* "
    // JVMCI makes a type check with full rows count the rest.
    "-XX:+UnlockExperimentalVMOptions -XX:+EnableJVMCI -XX:TypeProfileLevel=0 "
    // A method gets its MDO when it first notifies the VM: at once in the program, and never in the JDK.
    "-XX:Tier0ProfilingStartPercentage=0 -XX:Tier0InvokeNotifyFreqLog=30 -XX:Tier0BackedgeNotifyFreqLog=30 "
    "-XX:CompileCommand=CompileThresholdScaling,*::*,0.000000000001 "
    "-XX:CompileCommand=CompileThresholdScaling,java.*::*,1.0 "
    "-XX:CompileCommand=CompileThresholdScaling,jdk.*::*,1.0 "
    "-XX:CompileCommand=CompileThresholdScaling,sun.*::*,1.0";

constexpr uint8_t null_seen_flag = 1;

RunResult launch(const std::string& vm, const std::string& options, const JavaProgram& program) {
  std::istringstream words{options};
  std::vector<std::string> command{vm};
  command.insert(command.end(), std::istream_iterator<std::string>{words}, {});
  command.insert(command.end(), program.arguments.begin(), program.arguments.end());
  return run(command, {.input = program.input, .environment = {"LC_ALL=C.UTF-8"}});
}

// The JDK's own profiles hold each VM's start-up, and each VM generates its own classes for invokedynamic.
bool belongs_to_program(std::string_view name) {
  return !name.starts_with("java.") && !name.starts_with("jdk.") && !name.starts_with("sun.") && !contains(name, "$$");
}

// The VMs number lambda classes differently.
std::string without_lambda_numbers(std::string text) {
  constexpr std::string_view marker = "$$Lambda";
  for (size_t at = 0; (at = text.find(marker, at)) != text.npos;) {
    at += marker.size();
    text.erase(at, text.find_first_not_of("$+/.x0123456789abcdef", at) - at);
  }
  return text;
}

std::vector<PrintedMethod> printed_profile(const RunResult& answer) {
  std::vector<PrintedMethod> methods = parse_printout(answer.err);
  for (PrintedMethod& method : methods)
    for (PrintedRecord& record : method.records) record.cells = without_lambda_numbers(record.cells);
  return methods;
}

void check_profile(Snapshot snapshot, const std::vector<PrintedMethod>& printed) {
  for (auto& entry : snapshot.classes) entry.second = without_lambda_numbers(entry.second);
  // HotSpot's interpreter notes a trap at each implicit exception, while mda notes only deoptimizations.
  const Comparison comparison = compare_with_printout(
      snapshot, printed, {.classes = belongs_to_program, .traps = false, .size = false, .flags = null_seen_flag});
  for (const std::string& difference : comparison.differences) FAIL_CHECK(difference);
  CHECK(comparison.records > 0);
  // HotSpot makes no MDO for plain getters and the like, which have no records.
  for (const Method* method : comparison.unprinted)
    if (method->heat() > 0 && snapshot.data(*method).has_normal_data())
      FAIL_CHECK(method->signature() << " ran only on mdarun");
}

void check_output(const std::string& expected, const std::string& actual) {
  std::istringstream theirs{expected}, ours{actual};
  for (int number = 1; theirs || ours; ++number) {
    std::string their_line, our_line;
    std::getline(theirs, their_line);
    std::getline(ours, our_line);
    if (their_line == our_line && theirs.eof() == ours.eof()) continue;
    FAIL_CHECK(fmt::format("line {} of stdout\n  HotSpot: {}\n  mdarun:  {}", number, their_line, our_line));
    return;
  }
}

}  // namespace

RunResult ask_hotspot(const JavaProgram& program) {
  RunResult answer = launch(MDA_JAVA, hotspot_options, program);
  REQUIRE_MESSAGE(contains(answer.err, "Total MDO size"), "HotSpot did not finish: ", answer.err.substr(0, 500));
  return answer;
}

RunResult ask_hotspot_once(const JavaProgram& program, const std::string& stem) {
  if (::access((stem + ".status").c_str(), R_OK) == 0)
    return {std::stoi(contents_of(stem + ".status")), contents_of(stem + ".out"), contents_of(stem + ".err")};
  RunResult answer = ask_hotspot(program);
  write_file(stem + ".out", answer.out);
  write_file(stem + ".err", answer.err);
  write_file(stem + ".status", std::to_string(answer.status));
  return answer;
}

void check_every_mode(const JavaProgram& program, const RunResult& answer) {
  const std::vector<PrintedMethod> printed = printed_profile(answer);
  for (const Mode& mode : modes) {
    const TempDir scratch;
    const std::string snapshot = scratch / "profile.mda";
    const RunResult result =
        launch(program_path("mdarun"), fmt::format("{} --profile {}", mode.options, snapshot), program);
    INFO("mdarun ", std::string{mode.options}, "\n", result.err.substr(0, 1000));
    CHECK(result.status == answer.status);
    check_output(answer.out, result.out);
    const bool same_run = result.status == answer.status && result.out == answer.out;
    if (same_run && mode.counts_everything && program.counts_repeat) check_profile(read_snapshot(snapshot), printed);
  }
}

}  // namespace mda::test
