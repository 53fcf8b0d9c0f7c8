// mdarun as a command: how a run ends, its options, and its listings.
#include <fmt/core.h>
#include <mda/tests/jit/profiled_run.h>
#include <mda/tests/support/child.h>

#include <csignal>
#include <fstream>
#include <map>

namespace mda::test {
namespace {

void check_loop_of_ending(const Snapshot& snapshot) {
  CHECK(method_named(snapshot, "Ending::step").invocations == 100'000U);
  CHECK(method_named(snapshot, "Ending::main").backedges == 99'999U);
}

// The listing under a title, with its values and blocks numbered as they appear: their ids count dead nodes too.
std::string renumbered_listing(const std::string& listings, const std::string& title) {
  const size_t start = listings.find(title);
  REQUIRE_MESSAGE(start != listings.npos, listings);
  const std::string text = listings.substr(start, listings.find("\n\n", start) + 1 - start);
  std::map<char, std::map<std::string, size_t>> numbers;
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const char letter = text[at++];
    if (letter != ' ' || text[at] != ' ' || result.ends_with('\n') || result.ends_with("\n ")) result += letter;
    const size_t end = text.find_first_not_of("0123456789", at);
    if ((letter != 'v' && letter != 'B') || end == at) continue;
    auto& known = numbers[letter];
    result += std::to_string(known.emplace(text.substr(at, end - at), known.size()).first->second);
    at = end;
  }
  return result;
}

}  // namespace

TEST_CASE("the snapshot is exact however the program ends") {
  for (const auto& [how, status] : {std::pair{"exit", 3}, {"throw", 1}, {"thread", 4}}) {
    const std::string command = std::string{"--tier baseline Ending "} + how;
    INFO(command);
    const ProfiledRun run{command, status};
    check_loop_of_ending(run.snapshot);
    CHECK(run.snapshot.notes.empty());
  }
}

TEST_CASE("SIGINT and SIGTERM end the run with an exact snapshot") {
  for (const int signal : {SIGINT, SIGTERM}) {
    for (const std::string how : {"read", "spin"}) {
      INFO(signal, " ", how);
      const TempDir folder;
      std::vector<std::string> command =
          mdarun_command("--tier baseline Ending " + how, {"--profile", folder / "run.mda"});
      command.insert(command.begin(), {"env", "--default-signal"});  // a background job ignores SIGINT
      Child child{command};
      child.read_until("ready\n");
      CHECK(child.kill(signal) == 128 + signal);
      check_loop_of_ending(read_snapshot(folder / "run.mda"));
    }
  }
}

TEST_CASE("SIGQUIT prints the threads, and SIGTERM runs the shutdown hooks") {
  std::vector<std::string> command = mdarun_command("Ending hook");
  command.insert(command.begin(), {"env", "--default-signal"});
  Child child{command};
  child.read_until("hooked\n");
  ::kill(static_cast<pid_t>(child.pid()), SIGQUIT);
  CHECK(contains(child.read_until("at Ending.main(Ending.java:"), "\"main\""));
  ::kill(static_cast<pid_t>(child.pid()), SIGTERM);
  child.read_until("flushed\n");
  CHECK(child.kill(SIGTERM) == 128 + SIGTERM);
}

TEST_CASE("no page is writable and executable, and --perf-map names the code") {
  Child child{mdarun_command("--perf-map Ending read")};
  child.read_until("ready\n");
  const std::string map_path = fmt::format("/tmp/perf-{}.map", child.pid());
  const std::string names = contents_of(map_path);
  std::remove(map_path.c_str());
  const size_t entry = names.find("Ending::step(ILjava/lang/String;)V [optimized]\n");
  REQUIRE(entry != names.npos);
  const uint64_t code = std::stoull(names.substr(names.rfind('\n', entry) + 1), nullptr, 16);

  std::ifstream maps{fmt::format("/proc/{}/maps", child.pid())};
  bool code_is_executable = false;
  for (std::string range, rights, rest; maps >> range >> rights && std::getline(maps, rest);) {
    CHECK_MESSAGE(rights.substr(1, 2) != "wx", range, rest);
    if (std::stoull(range, nullptr, 16) <= code && code < std::stoull(range.substr(range.find('-') + 1), nullptr, 16))
      code_is_executable = rights[2] == 'x';
  }
  CHECK(code_is_executable);
}

TEST_CASE("wrong usage and unusable files get one line with the cause") {
  const TempDir folder;
  check_error(run(mdarun_command("")), 2, "no main class");
  check_error(run(mdarun_command("--fast Listed")), 2, "unknown option --fast");
  check_error(run(mdarun_command("--tier best Listed")), 2, "best");
  check_error(run(mdarun_command("--policy random Listed")), 2, "random");
  check_error(run(mdarun_command("--set Tier5=1 Listed")), 2, "Tier5");
  check_error(run(mdarun_command("-Xmx12q Listed")), 2, "not a size");
  check_error(run(mdarun_command("Ending exit", {"--profile", folder / "absent/run.mda"})), 1, "absent/run.mda");
  check_error(run(mdarun_command("Listed", {"--java-home", folder.path()})), 1, folder.path());

  const std::string jar = contents_of(MDA_PROGRAMS);
  for (const std::string& path : {folder / "absent.jar", folder.write("cut.jar", jar.substr(0, jar.size() / 2)),
                                  folder.write("foreign.jar", "#!/bin/sh\n")})
    check_error(run({program_path("mdarun"), "-jar", path}), 1, path);
  check_error(run({program_path("mdarun"), "-jar", MDA_PROGRAMS}), 1, "Main-Class");
}

TEST_CASE("a program that cannot start leaves an earlier snapshot alone") {
  const TempDir folder;
  const std::string path = folder.write("run.mda", "earlier");
  check_error(run(mdarun_command("Absent", {"--profile", path})), 1, "Absent");
  CHECK(contents_of(path) == "earlier");
}

TEST_CASE("TypeProfileWidth sets the number of receiver rows") {
  for (const uint64_t width : {0U, 1U, 8U}) {
    const ProfiledRun run{fmt::format("--tier baseline --set TypeProfileWidth={} Racing 16000", width)};
    const MethodData data = run.snapshot.data(run.method("Racing::step"));
    for (const Record& record : data.records()) {
      if (record.kind() != Kind::virtual_call) continue;
      CHECK(record.row_count() == width);
      CHECK(record.type_profile().size == std::min<uint64_t>(width, 2));
      CHECK(record.type_profile().total() == 8U * 16'000);
    }
  }
  check_error(run(mdarun_command("--set TypeProfileWidth=9 Listed")), 2, "from 0 to 8");
}

TEST_CASE("the log says what was compiled, inlined, deoptimized and collected") {
  const std::string log = run(mdarun_command("--log all --collect-every 100 Guessing class_check 2")).err;
  for (const std::string part : {"[optimized]: ", ": yes\n", ": class_check at bci 1 ", "young collection: "})
    CHECK_MESSAGE(contains(log, part), part);
  CHECK(run(mdarun_command("Guessing unstable_if 2")).err.empty());
}

TEST_CASE("the cost-benefit policy optimizes a hot loop too") {
  const ProfiledRun run{"--policy cost-benefit Ending return"};
  const auto& compilations = run.snapshot.events.compiler->compilations;
  CHECK(std::any_of(compilations.begin(), compilations.end(), [](const Compilation& each) {
    return each.method.qualified_name() == "Ending::main" && each.level == 4;
  }));
}

TEST_CASE("the disassembly ties instructions to their bci, and probes to their cell") {
  const RunResult result = run(mdarun_command("--disassemble Listed::larger Listed"));
  CHECK(result.out.empty());
  for (const char* cell : {"branch.taken", "branch.not_taken"}) {
    const size_t remark = result.err.find(std::string{"; Listed::larger@2  probe "} + cell);
    REQUIRE_MESSAGE(remark != std::string::npos, result.err);
    CHECK(contains(result.err.substr(result.err.find('\n', remark), 30), "inc qword ptr"));
  }
  CHECK_FALSE(contains(result.err, "Listed::measure"));
}

// Set MDA_BLESS to rewrite the files.
TEST_CASE("the IR matches its golden listings") {
  const std::string listings = run(mdarun_command("--print-ir Listed::* Listed")).err;
  const std::vector<std::string> goldens = files_in(source_path("tests/jit/golden"), ".ir");
  REQUIRE_FALSE(goldens.empty());
  for (const std::string& path : goldens) {
    CAPTURE(path);
    const std::string golden = contents_of(path);
    const std::string listing = renumbered_listing(listings, golden.substr(0, golden.find('\n')));
    if (std::getenv("MDA_BLESS") != nullptr)
      std::ofstream{path} << listing;
    else
      CHECK(listing == golden);
  }
}

}  // namespace mda::test
