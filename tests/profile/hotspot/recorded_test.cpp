// Snapshots and replay files recorded from each JDK and machine by record.sh.
#include <doctest/doctest.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/snapshot/code_index.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/files.h>
#include <mda/profile/traps.h>
#include <mda/tests/profile/hotspot/jdks.h>

#include <cstring>
#include <sstream>

namespace mda::test {
namespace {

using doctest::Contains;
using hotspot::parse_replay;

struct Recording {
  std::string name;
  uint32_t release;
  uint8_t word_size = 8;
  std::endian order = std::endian::little;

  std::string path(const char* suffix) const { return source_path("tests/profile/hotspot/recorded/" + name + suffix); }
};
const Recording recordings[] = {{"jdk8", 8},
                                {"jdk9", 9},
                                {"jdk10", 10},
                                {"jdk11", 11},
                                {"jdk17", 17},
                                {"jdk20", 20},
                                {"jdk21", 21},
                                {"jdk22", 22},
                                {"jdk23", 23},
                                {"jdk24", 24},
                                {"jdk25", 25},
                                {"jdk26", 26},
                                {"jdk27", 27},
                                {"jdk28", 28},
                                {"jdk17-arm64", 17},
                                {"jdk17-i386", 17, 4},
                                {"jdk17-s390x", 17, 8, std::endian::big}};

std::string recorded_replay(const std::string& name) { return contents_of(Recording{name, 0}.path(".replay")); }

SourceOptions as_jdk(uint32_t release) { return {.libjvm = "", .sysroot = "", .jdk = release}; }

std::string profile_lines(const std::string& replay) {
  std::istringstream lines{replay};
  std::string kept;
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with("ciMethod")) kept += line + "\n";
  return kept;
}

TEST_CASE("recordings from each JDK and machine decode to the true counts, and to what the JVM printed") {
  for (const Recording& recording : recordings) {
    CAPTURE(recording.name);
    const Snapshot snapshot = read_snapshot(recording.path(".mda"));
    CHECK(snapshot.layout.word_size == recording.word_size);
    CHECK(snapshot.layout.order == recording.order);
    check_known_counts(snapshot);
    if (recording.release > 10) check_known_printout(snapshot, contents_of(recording.path(".txt")));
    const bool is_excerpt = contains(recording.name, "-");
    const Snapshot replay = open_source(recording.path(".replay"), is_excerpt ? as_jdk(17) : SourceOptions{});
    check_replay_against_jvm(replay, snapshot);
    CHECK(decode_snapshot(encode_snapshot(replay)).methods == replay.methods);
  }
}

TEST_CASE("JDK 28's records for operands do not keep a method from its match in an older JDK") {
  const std::string older = Recording{"jdk27", 27}.path(".mda"), newer = Recording{"jdk28", 28}.path(".mda");
  const TempDir folder;
  REQUIRE(mdadump({"merge", older, newer, "-o", folder / "both.mda"}).status == 0);
  const Snapshot both = read_snapshot(folder / "both.mda");
  CHECK(method_named(both, "Known::countOperands").invocations == 2 * 7001u);
  CHECK(contains(mdadump({"diff", older, newer, "--format", "json"}).out, R"("overlap":1)"));
  CHECK(contains(mdadump({"show", newer, "--method", "Known::countOperands"}).out, "left is Known$A"));
}

// One profile with a direct and a virtual call, as on JDK 9 to 21, behind a header of zeros and the given bytes.
std::string replay_line(size_t header_size, const std::map<size_t, std::string>& bytes_at) {
  std::string header(header_size, '\0'), line = "ciMethodData p/A f ()V 2 9 orig " + std::to_string(header_size);
  for (const auto& [offset, bytes] : bytes_at) header.replace(offset, bytes.size(), bytes);
  for (const char byte : header) line += " " + std::to_string(byte);
  return line + " data 11 0x20002 0x17 0x50005 0x4 0x0 0x7000 0x1 0x0 0x0 0x9 0x0 oops 1 5 p/B methods 0\n";
}

Words reasons_in(const Snapshot& snapshot) {
  Words reasons;
  for (const TrapCount& trap : trap_counts(snapshot.data(snapshot.methods.at(0)))) reasons.emplace_back(trap.reason);
  return reasons;
}

TEST_CASE("in JDK 28's replay files an array class is followed by its properties") {
  const Snapshot snapshot = parse_replay(recorded_replay("jdk28-array-store"), {});
  CHECK(snapshot.class_name(0x7f1b24131790) == "java.lang.Object[]");
  CHECK(snapshot.class_name(0x7f1b28064a30) == "org.mozilla.javascript.IdFunctionObject");
}

TEST_CASE("an excerpt that several JDKs could have written has unknown reasons, until --jdk names them") {
  // Number 4 is class_check in every JDK. Number 23 is unstable_fused_if on 11, and unstable_if from 13.
  const std::string excerpt = replay_line(80, {{0, "\7"}, {16 + 4, "\2"}, {16 + 23, "\1"}});
  const Snapshot in_doubt = parse_replay(excerpt);
  CHECK(reasons_in(in_doubt) == Words{"class_check", "unknown_23"});
  CHECK_FALSE(in_doubt.data(in_doubt.methods[0]).decompile_count());  // JDK 11 has its mileage there
  CHECK(contains(in_doubt.notes.at(0), "fits 11, or 13, or 15 to 21, which number their trap reasons differently"));
  CHECK(reasons_in(parse_replay(excerpt, as_jdk(11))) == Words{"class_check", "unstable_fused_if"});
  CHECK(reasons_in(parse_replay(excerpt, as_jdk(17))) == Words{"class_check", "unstable_if"});
  CHECK(reasons_in(parse_replay("version 2\n" + excerpt)) == Words{"class_check", "unstable_if"});
  CHECK(parse_replay(excerpt, as_jdk(17)).vm.version == "17");
  CHECK(parse_replay(recorded_replay("jdk17"), as_jdk(17)).notes.empty());
  CHECK(contains(parse_replay(recorded_replay("jdk17"), as_jdk(21)).notes.at(0), "--jdk 21 may be wrong"));
  CHECK_THROWS_WITH(parse_replay(excerpt, as_jdk(25)), Contains("do not have the layout of JDK 25"));
  CHECK_THROWS_AS(parse_replay(excerpt, as_jdk(7)), UsageError);
  CHECK_THROWS_WITH(parse_replay("version 4\n" + excerpt), Contains("from a JDK after 28"));

  // Without JVMCI's cell, nothing shows whether a type check's count is of failures or, as from 22, of other classes.
  std::string check = profile_lines(recorded_replay("jdk27"));
  CHECK(parse_replay(check).methods.size() == 1);
  check.replace(check.find("0x1d0005"), 8, "0x1d0004");
  CHECK_THROWS_WITH(parse_replay(check), Contains("which count differently; say which with --jdk"));
}

TEST_CASE("up to JDK 15 a replay file holds the whole header, whose lock differs with the system") {
  struct Whole {
    size_t size, lock_name;
    const char *fits, *reason;
  };
  for (const auto& [size, lock_name, fits, reason] : {Whole{320, 80, "fits 11 or 12.", "unstable_fused_if"},
                                                      {328, 80, "fits 13 to 15.", "unstable_if"},      // Windows
                                                      {368, 120, "fits 13 to 15.", "unstable_if"}}) {  // Linux
    const size_t counts = lock_name + 64;
    const Snapshot snapshot =
        parse_replay(replay_line(size, {{lock_name, "MDO extra data lock"}, {counts, "\3"}, {counts + 16 + 23, "\1"}}));
    CHECK(contains(snapshot.notes.at(0), fits));
    CHECK(snapshot.data(snapshot.methods[0]).decompile_count() == 3u);
    CHECK(snapshot.data(snapshot.methods[0]).find(2).count() == 0x17);
    CHECK(reasons_in(snapshot) == Words{reason});
  }
}

TEST_CASE("a replay file that a shell or a log has changed is refused for that reason") {
  const TempDir folder;
  const auto open_as = [&](const auto& change) {
    std::string text;
    for (const char c : recorded_replay("jdk21")) text += change(c);
    write_file(folder / "replay", text);
    return open_source(folder / "replay");
  };
  CHECK_THROWS_WITH(open_as([](char c) { return std::string{c, '\0'}; }), Contains("it is UTF-16 text"));
  CHECK_THROWS_WITH(open_as([](char c) { return std::string{'\0', c}; }), Contains("it is UTF-16 text"));
  CHECK_THROWS_WITH(open_as([](char c) { return c == '\n' ? "\napp-1 | " : std::string{c}; }),
                    Contains(R"(a prefix such as "app-1 | " on each line)"));
  CHECK(open_as([](char c) { return c == '\n' ? "\n    " : std::string{c}; }).methods.size() == 1);
}

TEST_CASE("a replay file reads the same with CRLF, a BOM, blank lines and keywords in capitals") {
  const std::string clean = recorded_replay("jdk25");
  std::string pasted = "\xef\xbb\xbf";
  for (const char c : clean) pasted += c == '\n' ? "  \r\n\r\n" : std::string{c};
  for (const auto& [word, capitals] : {std::pair{"ciMethodData", "CIMETHODDATA"}, {" orig ", " ORIG "}, {"0x", "0X"}})
    for (size_t at; (at = pasted.find(word)) != pasted.npos;) pasted.replace(at, std::strlen(word), capitals);
  CHECK(parse_replay(pasted).methods == parse_replay(clean).methods);
}

TEST_CASE("replay files: trap counts, escaped names and hidden classes") {
  // JDK 25's counts: 3 decompiles at byte 0, and a history from byte 16 in which unstable_if is number 23.
  std::string header;
  for (int i = 0; i < 80; ++i) header += i == 0 ? " 3" : i == 16 + 23 ? " 2" : " 0";
  const std::string hidden = "@bci p/Main main ()V 0 <appendix> argL0 ;";
  const Snapshot snapshot =
      parse_replay("instanceKlass " + hidden + " # p/Main$$Lambda+0x1f\n" +
                       "ciMethodData p/Main f\\u00e9\\ud835\\udcb3 ()V 1 9 orig 80" + header +
                       " data 8 0x10005 0x0 0x7000 0x9 0x0 0x0 0x9 0x0 oops 1 2 " + hidden + " methods 0\n",
                   as_jdk(25));
  const Method& method = method_named(snapshot, "p.Main::fé𝒳");
  CHECK(method.mature == false);
  CHECK_FALSE(method.invocations);
  CHECK(snapshot.data(method).decompile_count() == 3u);
  CHECK(snapshot.data(method).deopt_count(DeoptReason::unstable_if) == 2);
  CHECK(snapshot.class_name(snapshot.data(method).find(1).row(0).klass) == "p.Main$$Lambda/0x1f");
}

TEST_CASE("a replay file's compile line is a tree of what was inlined") {
  for (const char* name : {"jdk8", "jdk17", "jdk28"}) {
    const RunResult result = mdadump({"code", Recording{name, 0}.path(".replay")});
    for (const char* part : {"Known::optimized(ILKnown$Shape;)I\n  level 4, being compiled: 2 inlined scopes\n",
                             "29  inlined Known$A::area\n", "29  inlined Known$B::area\n"})
      CHECK_MESSAGE(contains(result.out, part), result.out);
  }
  CHECK(contains(mdadump({"code", Recording{"jdk17", 0}.path(".replay"), "--format", "json"}).out, R"("id":null)"));

  const std::string start = replay_line(80, {}) + "compile p/A f ()V 7 4 inline 4 0 -1 p/A f ()V ";
  const Snapshot snapshot = parse_replay(start + "1 2 p/B g ()V 2 5 p/A f ()V 1 9 p/B g ()V\n");
  const CompiledMethod& code = snapshot.code.value().compilations.at(0);
  CHECK(code.osr_bci == 7u);
  CHECK(CodeIndex{snapshot}.compilations_of(snapshot.methods[0]).empty());  // it was never installed
  CHECK(code.scopes == std::vector<InlinedScope>{{0, 0, 0}, {1, 0, 2}, {0, 1, 5}, {1, 0, 9}});
  CHECK_THROWS_WITH(parse_replay(start + "2 2 p/B g ()V\n"), "line 2: an inlined method has no caller");
}

TEST_CASE("a cut replay file is refused") {
  const std::string whole = profile_lines(recorded_replay("jdk17"));
  const size_t start = whole.find("ciMethodData Known optimized");
  CHECK_THROWS_WITH(parse_replay(whole.substr(0, start)), Contains("no ciMethodData line"));
  CHECK_THROWS_WITH(parse_replay("\n" + whole.substr(start, 100)), "line 2: the line is cut short");
  for (size_t end = start + 1; end < whole.find('\n', start); ++end)
    CHECK_THROWS_AS(parse_replay(whole.substr(0, end), as_jdk(17)), BadInput);
}

}  // namespace
}  // namespace mda::test
