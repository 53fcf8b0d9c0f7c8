// Runs a program on HotSpot and in each mode of mdarun, and compares the results.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/files.h>
#include <mda/tests/oracle/oracle.h>
#include <mda/tests/support/installed_jdks.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace mda::test {
namespace {

// The plain mode is held to HotSpot's profile, and the other baseline modes to the plain one's. Level 4 has no probes.
constexpr char plain_mode[] = "--tier baseline --probes plain --stats";
struct Mode {
  std::string_view options;
  bool for_large_runs = true;
  bool for_later_releases = false;
};
constexpr Mode other_modes[] = {
    {.options = "--tier baseline --profile-in {plain} -XX:UseAVX=2"},
    {.options = "--tier baseline {warm} --verify-ir", .for_later_releases = true},
    {.options = "--tier baseline --eager --verify-ir -XX:UseAVX=2", .for_large_runs = false},
    {.options = "--tier baseline --eager --stress 1 --allocations --specializations"},
    {.options = "--tier tiered -XX:UseAVX=2"},
    {.options = "--tier tiered {warm} --verify-ir --collect-every {interval}", .for_later_releases = true},
    {.options = "--tier tiered --eager --verify-ir", .for_large_runs = false},
    {.options = "--tier tiered --eager --stress 2 --profile-in {plain} -XX:ReservedCodeCacheSize=4m"},
};

constexpr char hotspot_options[] =
    "-XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:+PrintMethodData -XX:+DisplayVMOutputToStderr "
    // Nothing is compiled, since C1 loses counts.
    "-XX:CompileCommand=quiet -XX:CompileCommand=exclude,*::* "
    // Racing threads would lose counts too; see generator/Harness.java.
    "-DthreadsAtOnce=1 "
    // Otherwise each back edge calls into the VM.
    "-XX:-UseOnStackReplacement "
    // JVMCI makes a type check with full rows count the rest.
    "-XX:+UnlockExperimentalVMOptions -XX:+EnableJVMCI -XX:TypeProfileLevel=0 "
    // A method gets its MDO when it first notifies the VM: at once in the program, and never in the JDK.
    "-XX:Tier0ProfilingStartPercentage=0 -XX:Tier0InvokeNotifyFreqLog=30 -XX:Tier0BackedgeNotifyFreqLog=30 "
    "-XX:CompileCommand=CompileThresholdScaling,*::*,0.000000000001 "
    "-XX:CompileCommand=CompileThresholdScaling,java.*::*,1.0 "
    "-XX:CompileCommand=CompileThresholdScaling,jdk.*::*,1.0 "
    "-XX:CompileCommand=CompileThresholdScaling,sun.*::*,1.0";

constexpr char output_only_options[] = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-OmitStackTraceInFastThrow";

constexpr uint8_t null_seen_flag = 1;

// The class library that both VMs run.
struct Release {
  std::string java, java_options, mdarun_options;
  bool prints_profile;  // if not, java gives only the output, and the plain probes give the counts
  std::vector<Mode> modes;
};

Release usual_release() {
  return {.java = MDA_JAVA,
          .java_options = hotspot_options,
          .mdarun_options = "",
          .prints_profile = true,
          .modes = {std::begin(other_modes), std::end(other_modes)}};
}

Release later_release(const std::string& home) {
  std::vector<Mode> modes;
  std::ranges::copy_if(other_modes, std::back_inserter(modes), &Mode::for_later_releases);
  return {.java = home + "/bin/java",
          .java_options = output_only_options,
          .mdarun_options = "--java-home " + home,
          .prints_profile = false,
          .modes = modes};
}

const Release& release_under_test() {
  static const std::string home = other_jdk_home();
  static const Release release = home.empty() ? usual_release() : later_release(home);
  return release;
}

RunResult launch(const std::string& vm, const std::string& options, const JavaProgram& program) {
  std::istringstream words{options};
  std::vector<std::string> command{vm};
  command.insert(command.end(), std::istream_iterator<std::string>{words}, {});
  command.insert(command.end(), program.arguments.begin(), program.arguments.end());
  return run(command, {.input = program.input, .environment = {"LC_ALL=C.UTF-8"}});
}

// The JDK's own profiles hold each VM's start-up. Each VM generates its own classes for invokedynamic, and only HotSpot
// makes proxies for the JDK's internal annotations.
bool belongs_to_program(std::string_view name) {
  return !name.starts_with("java.") && !name.starts_with("jdk.") && !name.starts_with("sun.") &&
         !name.starts_with("com.sun.proxy.") && !contains(name, "$$");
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

// Spreads the collections over the run, whose size --stats has printed.
uint64_t collection_interval(const RunResult& plain, uint64_t collections) {
  constexpr uint64_t usual_object_bytes = 32;
  const size_t end = plain.err.rfind(" bytes allocated");
  if (end == std::string::npos) return 1;
  return 1 + std::stoull(plain.err.substr(plain.err.rfind('\n', end) + 1)) / usual_object_bytes / collections;
}

// Whether the run took HotSpot's path, without which its counts mean nothing.
bool check_run(const JavaProgram& program, const ProfiledRun& run, const RunResult& answer) {
  CHECK(run.status == answer.status);
  check_output(answer.out, run.out);
  if (run.status != answer.status || run.out != answer.out) return false;
  REQUIRE(run.snapshot);
  // A method that the optimizer fails on stays in first code, which the output does not show.
  for (const CompilationFailure& failure : run.snapshot->events.compiler->failures)
    if (!program.has_bad_bytecode) CHECK(failure.message == "the code cache is full");
  return true;
}

}  // namespace

ProfiledRun run_on_mdarun(const JavaProgram& program, const std::string& options) {
  const TempDir scratch;
  const std::string path = scratch / "profile.mda";
  // Hot code allocates less, so it would collect at other moments, and the JDK's weak caches would show it.
  const char* heap = program.repeats == Repeats::all_classes ? "-Xms1g -Xmx1g -Xbatch" : "";
  const std::string& library = release_under_test().mdarun_options;
  ProfiledRun run{
      launch(program_path("mdarun"), fmt::format("{} {} {} --profile {}", library, heap, options, path), program), {}};
  if (::access(path.c_str(), R_OK) == 0) run.snapshot = read_snapshot(path);
  return run;
}

Counts repeating_counts(const JavaProgram& program, const Snapshot& snapshot) {
  if (program.repeats == Repeats::nothing) return {};
  if (program.repeats == Repeats::own_classes) return counts_of(snapshot, belongs_to_program);
  Counts counts = counts_of(snapshot, [](std::string_view) { return true; });
  // Two threads race in the JDK's code, so comparing its counts would fail once in many runs.
  REQUIRE_MESSAGE(!counts.contains("java.lang.Thread::start()V"), "it starts a thread, so the JDK's counts vary");
  return counts;
}

void check_counts(const Counts& plain, const Counts& counts) {
  for (const std::string& difference : differences(plain, counts)) FAIL_CHECK(difference);
}

RunResult ask_hotspot(const JavaProgram& program) {
  const Release& release = release_under_test();
  RunResult answer = launch(release.java, release.java_options, program);
  if (release.prints_profile)
    REQUIRE_MESSAGE(contains(answer.err, "Total MDO size"), "HotSpot did not finish: ", answer.err.substr(0, 500));
  return answer;
}

RunResult ask_hotspot_once(const JavaProgram& program, const std::string& stem) {
  if (!release_under_test().prints_profile) return ask_hotspot(program);  // which is quick
  if (::access((stem + ".status").c_str(), R_OK) == 0)
    return {std::stoi(contents_of(stem + ".status")), contents_of(stem + ".out"), contents_of(stem + ".err")};
  RunResult answer = ask_hotspot(program);
  write_file(stem + ".out", answer.out);
  write_file(stem + ".err", answer.err);
  write_file(stem + ".status", std::to_string(answer.status));
  return answer;
}

void check_every_mode(const JavaProgram& program, const RunResult& answer) {
  const ProfiledRun plain = run_on_mdarun(program, plain_mode);
  {
    INFO("mdarun ", plain_mode, "\n", plain.err.substr(0, 1000));
    if (!check_run(program, plain, answer)) return;
    if (program.repeats != Repeats::nothing && release_under_test().prints_profile)
      check_profile(*plain.snapshot, printed_profile(answer));
  }
  const Counts plain_counts = repeating_counts(program, *plain.snapshot);
  const uint64_t interval = collection_interval(plain, program.is_batch ? 2000 : 200);
  const TempDir scratch;
  write_snapshot(*plain.snapshot, scratch / "plain.mda");
  // Large runs leave out the modes that add least for their cost.
  const bool is_large = program.is_batch || plain.snapshot->methods.size() > 2000;
  for (const Mode& mode : release_under_test().modes) {
    if (is_large && !mode.for_large_runs) continue;
    const std::string options = fmt::format(fmt::runtime(mode.options), fmt::arg("warm", warm_options),
                                            fmt::arg("interval", interval), fmt::arg("plain", scratch / "plain.mda"));
    const ProfiledRun run = run_on_mdarun(program, options);
    INFO("mdarun ", options, "\n", run.err.substr(0, 1000));
    if (check_run(program, run, answer) && contains(mode.options, "baseline"))
      check_counts(plain_counts, repeating_counts(program, *run.snapshot));
  }
}

}  // namespace mda::test
