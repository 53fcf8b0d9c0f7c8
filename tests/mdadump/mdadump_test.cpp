// mdadump as its user meets it: output, exit statuses and errors.
#include <doctest/doctest.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/files.h>
#include <mda/tests/support/checks.h>
#include <mda/tests/support/sample.h>
#include <mda/tests/support/support.h>

#include <nlohmann/json.hpp>
#include <sstream>

using namespace mda;
using namespace mda::test;
using nlohmann::json;

namespace {

struct Saved {
  explicit Saved(const Snapshot& snapshot = sample_snapshot()) { write_snapshot(snapshot, path); }
  TempDir folder;
  std::string path = folder / "sample.mda";
};

std::string output_of(const std::vector<std::string>& arguments) {
  const RunResult result = mdadump(arguments);
  CHECK(result.err.empty());
  REQUIRE(result.status == 0);
  return result.out;
}

// Runs a shell command in which "$@" is mdadump with its arguments.
RunResult in_shell(const std::string& script, const std::vector<std::string>& arguments) {
  std::vector<std::string> command = mdadump_command(arguments);
  command.insert(command.begin(), {"bash", "-c", script, "bash"});
  return run(command);
}

void check_members(const json& actual, const char* expected) {
  const json members = json::parse(expected);
  for (const auto& member : members.items()) CHECK_MESSAGE(actual.at(member.key()) == member.value(), member.key());
}

Snapshot with_many_methods() {
  Snapshot snapshot = sample_snapshot();
  snapshot.methods.resize(1000, snapshot.methods.back());
  return snapshot;
}

std::vector<std::string> command_names() {
  const std::string help = output_of({"--help"});
  std::istringstream lines{help.substr(help.find("Commands:\n") + 10)};
  std::vector<std::string> names;
  for (std::string line; std::getline(lines, line) && !line.empty();)
    names.push_back(line.substr(2, line.find(' ', 2) - 2));
  return names;
}

}  // namespace

TEST_CASE("show gives every record as JSON") {
  const Saved saved{sample_snapshot(hotspot17_layout(4, std::endian::big))};
  const json report = json::parse(output_of({"show", saved.path, "--format", "json"}));
  check_members(
      report, R"({"schema": 1, "vm": {"name": "Sample VM", "version": "1.2.3", "word_size": 4, "byte_order": "big"}})");
  REQUIRE(report["methods"].size() == 3);
  const json& work = report["methods"][0];
  check_members(work, R"({"class": "pkg.Foo", "name": "work", "invocations": 70000, "backedges": 0, "level": 3,
      "mature": true, "compiled_ir_size": 120, "deopts": {"unstable_if": 2}, "osr_deopts": {"range_check": 1}})");
  const json& records = work["records"];
  REQUIRE(records.size() == 6);
  check_members(records[0], R"({"bci": 1, "line": 3, "kind": "branch", "taken": 60000, "not_taken": 10000,
      "trap": {"reasons": ["unstable_if"], "many": false, "recompiled": true}})");
  check_members(records[1], R"({"kind": "jump", "taken": 10000})");
  check_members(records[2], R"({"kind": "multi_branch", "default": 30000,
      "cases": [{"key": 5, "count": 30000}, {"key": 6, "count": 0}]})");
  check_members(records[3], R"({"kind": "type_check", "null_seen": true, "other": 0, "failed": 3,
      "receivers": [{"class": "pkg.A", "count": 39000}]})");
  check_members(records[4], R"json({"kind": "virtual_call", "target": "pkg.Shape::area()I", "other": 5000,
      "receivers": [{"class": "pkg.B", "count": 25000}, {"class": "pkg.A", "count": 10000}]})json");
  check_members(records[5], R"({"kind": "counter", "count": 40000, "line": 6})");
  check_members(work["extra_records"][0], R"({"kind": "bit", "bci": 44, "opcode": "iaload"})");
  check_members(report["methods"][1], R"({"name": "idle", "backedges": null, "level": null, "mature": false})");

  const json raw = json::parse(output_of({"--top", "1", "show", "--raw", "--format=json", saved.path}));
  CHECK(raw["methods"].size() == 1);
  check_members(raw["methods"][0]["records"][0], R"({"offset": 0, "size": 20, "displacement": 36,
      "bytes": "07000001800000060000ea600000002400002710"})");
}

TEST_CASE("show lists records beside their instructions") {
  const Saved saved;
  CHECK(output_of({"show", "--method", "Foo::work", saved.path}) == R"(pkg.Foo::work(ILjava/lang/Object;)I
  invocations 70,000, backedges 0, level 3, mature, IR size 120, Foo.java, loader app
  traps: unstable_if 2, range_check 1 (OSR)
  line    bci  instruction       profile
     3      1  ifeq 7            taken 60,000 (85.7%), not taken 10,000, trap: unstable_if (recompiled)
     3      4  goto 32           taken 10,000
     4      8  tableswitch       case 5: 30,000 (50.0%), default: 30,000 (50.0%), 1 case never taken
     5     33  checkcast pkg.Shape
                                 pkg.A 39,000 (100.0%), failed 3, null seen
     5     36  invokeinterface pkg.Shape::area()I
                                 pkg.B 25,000 (62.5%), pkg.A 10,000 (25.0%), other 5,000 (12.5%)
     6     41  invokestatic pkg.Foo::table()[I
                                 count 40,000
     6     44  iaload            trap: range_check
)");
  CHECK(contains(output_of({"show", saved.path, "--raw"}), "8  60 ea 00 00 00 00 00 00  taken 60000\n"));
  CHECK(contains(output_of({"show", saved.path, "--bytecode"}), "     6     45  ireturn\n"));
}

TEST_CASE("the summary puts the user's methods before the JDK's, and passes on the notes") {
  Snapshot snapshot = sample_snapshot();
  snapshot.notes = {"Counts may lag."};
  snapshot.skipped = {{"classes", 3}};
  const Saved saved{snapshot};
  const std::string text = output_of({saved.path});
  CHECK(text.find("pkg.Foo::work") < text.find("pkg.Foo::idle"));
  CHECK(text.find("pkg.Foo::idle") < text.find("java.lang.String::length"));
  CHECK(contains(text, "Counts may lag."));
  CHECK(contains(text, "classes 3"));
  check_members(json::parse(output_of({saved.path, "--format", "json"})),
                R"({"method_count": 3, "notes": ["Counts may lag."], "skipped": {"classes": 3}})");
  CHECK(in_shell("cat " + saved.path + " | \"$@\"", {"/dev/stdin"}).out == text);
}

TEST_CASE("a hostile name stays text") {
  Snapshot snapshot = sample_snapshot();
  const std::string name = "</script>\x1b[2J\"\n";
  Method& work = snapshot.methods.back();
  snapshot.vm.name = snapshot.classes[0x1000] = work.class_name = work.references[0].text = name;
  work.loader = name;
  snapshot.notes = {name};
  const Saved saved{snapshot};
  for (const char* command : {"summary", "show"}) {
    CHECK_FALSE(contains(output_of({command, saved.path}), "\x1b"));
    CHECK(json::parse(output_of({command, saved.path, "--format", "json"}))["methods"][0]["class"] == name);
  }
  CHECK_FALSE(contains(mdadump({saved.path, "--method", "script::work"}).err, "\x1b"));
}

TEST_CASE("snapshot saves a source, or the methods chosen from it") {
  const Saved saved;
  output_of({"snapshot", saved.path, "-o", saved.folder / "copy.mda"});
  CHECK(contents_of(saved.folder / "copy.mda") == contents_of(saved.path));
  const std::string log = saved.folder.write("log", "earlier");
  in_shell("\"$@\" >>" + log, {"snapshot", saved.path, "-o", "-"});
  CHECK(contents_of(log) == "earlier" + contents_of(saved.path));
  output_of({"snapshot", saved.path, "--method", "pkg.*", "-o", saved.path});
  CHECK(read_snapshot(saved.path).methods.size() == 2);
}

TEST_CASE("a missing, cut, foreign or newer file gives one line with the cause") {
  const Saved saved;
  const TempDir& folder = saved.folder;
  std::string bytes = contents_of(saved.path);
  check_error(mdadump({folder / "missing.mda"}), 1, "missing.mda: No such file or directory");
  check_error(mdadump({folder.path()}), 1, "Is a directory");
  check_error(mdadump({folder.write("empty", "")}), 1, "the file is empty");
  check_error(mdadump({"show", folder.write("cut", bytes.substr(0, 100))}), 1, "cut: the snapshot is cut short");
  check_error(mdadump({folder.write("text", "hello\n")}), 1, "not a snapshot, a core or a replay file");
  check_error(mdadump({folder.write("A.class", "\xca\xfe\xba\xbe")}), 1, "it is a class file");
  bytes[12] = 99;
  check_error(mdadump({folder.write("newer", bytes)}), 1, "format 99, newer than this mda reads");
  check_error(mdadump({saved.path, "--method", "Foo::wokr"}), 1, "did you mean pkg.Foo::work");
}

TEST_CASE("a size that a file only claims is never allocated") {
  const Saved saved;
  const auto claiming = [&](uint64_t size) {
    // A zstd frame with a checksum, a 1 KiB window, an 8-byte size, and then one raw block of a byte.
    std::string frame{"\x28\xb5\x2f\xfd\xc4\0........\x08\0\0x", 18};
    store_ordered(reinterpret_cast<uint8_t*>(&frame[6]), size, std::endian::little);
    return saved.folder.write("claim.mda", contents_of(saved.path).substr(0, 16) + frame);
  };
#ifdef __SANITIZE_ADDRESS__
  const bool can_limit = false;
#else
  const bool can_limit = mdadump_command({}).size() == 1;  // an emulator needs the address space
#endif
  const std::string script = can_limit ? "ulimit -v 100000; exec \"$@\"" : "exec \"$@\"";
  check_error(in_shell(script, {claiming(uint64_t{1} << 40)}), 1, "claims 1099511627776 bytes, and the limit is");
  check_error(in_shell(script, {claiming(max_snapshot_size)}), 1, "cut short");
}

TEST_CASE("wrong usage gives status 2") {
  const Saved saved;
  CHECK(mdadump({}).status == 2);
  check_error(mdadump({"show"}), 2, "SOURCE is required");
  check_error(mdadump({"show", saved.path, saved.path}), 2, "not expected: " + saved.path);
  check_error(mdadump({"sumary", saved.path}), 2, "did you mean 'summary'");
  check_error(mdadump({saved.path, "--nonsense"}), 2, "--nonsense");
  check_error(mdadump({saved.path, "--format", "xml"}), 2, "--format: xml not in {text,json,html}");
  check_error(mdadump({saved.path, "--top=-1"}), 2, "--top: needs a whole number");
  check_error(mdadump({"diff", saved.path}), 2, "SOURCE");
  check_error(mdadump({"watch", saved.path}), 2, "needs a process id");
  check_error(mdadump({"merge", saved.path, "--weight", "0", "-o", saved.path}), 2, "--weight: needs a number above 0");
  check_error(mdadump({saved.path, "--log", "gc"}), 2, "gc not in {read,fallback,skip,all}");
  check_error(mdadump({"--top", "1"}), 2, "see mdadump --help");
  check_error(mdadump({"snapshot", saved.path}), 2, "--output is required");
  check_error(mdadump({"show", saved.path, "-o", saved.path}), 2, "would overwrite a source");
  for (const char* output : {"-", "/dev/stdout"})
    check_error(mdadump({"record", "-o", output, "--", "true"}), 2, "leaves standard output to the command");
}

TEST_CASE("a write that fails leaves the earlier file whole") {
  const Saved saved{with_many_methods()};
  const std::string report = saved.folder.write("report.txt", "earlier");
  check_error(in_shell("ulimit -f 8; exec \"$@\"", {"show", saved.path, "-o", report}), 1, "File too large");
  CHECK(contents_of(report) == "earlier");
  CHECK(files_in(saved.folder.path()).size() == 2);
  check_error(in_shell("\"$@\" >/dev/full", {saved.path}), 1, "No space left on device");
  // The path is tried before the source is opened.
  check_error(mdadump({"missing.mda", "-o", saved.folder / "missing/report"}), 1, "cannot write");
}

TEST_CASE("a closed pipe ends the program quietly") {
  const Saved saved{with_many_methods()};
  const RunResult result = in_shell("trap '' PIPE; \"$@\" | head -n 1", {"show", saved.path});
  CHECK(result.out == "pkg.Foo::work(ILjava/lang/Object;)I\n");
  CHECK(result.err.empty());
}

TEST_CASE("every command's help has an example") {
  CHECK(output_of({"--version"}).starts_with("mdadump "));
  const std::vector<std::string> names = command_names();
  CHECK(names.size() >= 3);
  for (const std::string& name : names)
    CHECK_MESSAGE(contains(output_of({name, "--help"}), "Example:\n  mdadump "), name);
}

TEST_CASE("--log and SPDLOG_LEVEL choose topics, which go to stderr") {
  Snapshot snapshot = sample_snapshot();
  snapshot.skipped = {{"classes", 3}};
  const Saved saved{snapshot};
  const auto topics = [&](std::vector<std::string> arguments, const std::string& level) {
    arguments.push_back(saved.path);
    const RunResult result = mdadump(arguments, {.environment = {"SPDLOG_LEVEL=" + level}});
    CHECK(result.out == output_of({saved.path}));
    return std::pair{contains(result.err, "[read] " + saved.path + ": 3 profiles"),
                     contains(result.err, "[skip] " + saved.path + ": 3 classes")};
  };
  CHECK(topics({"--log", "read"}, "") == std::pair{true, false});
  CHECK(topics({"--log", "skip,read"}, "off") == std::pair{true, true});
  CHECK(topics({"--log=all"}, "") == std::pair{true, true});
  CHECK(topics({}, "debug") == std::pair{true, true});
  CHECK(topics({}, "skip=info") == std::pair{false, true});
  CHECK(topics({}, "info,skip=off") == std::pair{true, false});
  CHECK(topics({}, "warn") == std::pair{false, false});
}
