// Snapshots and replay files recorded from each JDK and machine by record.sh.
#include <doctest/doctest.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/snapshot_file.h>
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
const Recording recordings[] = {
    {"jdk8", 8},   {"jdk11", 11},       {"jdk17", 17},         {"jdk21", 21},
    {"jdk25", 25}, {"jdk17-arm64", 17}, {"jdk17-i386", 17, 4}, {"jdk17-s390x", 17, 8, std::endian::big}};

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
    if (recording.release > 8) check_known_printout(snapshot, contents_of(recording.path(".txt")));
    const Snapshot replay = open_source(recording.path(".replay"));
    check_replay_against_jvm(replay, snapshot);
    CHECK(decode_snapshot(encode_snapshot(replay)).methods == replay.methods);
  }
}

TEST_CASE("an excerpt that several JDKs could have written needs --jdk") {
  const std::string excerpt = profile_lines(contents_of(recordings[2].path(".replay")));
  CHECK_THROWS_WITH(parse_replay(excerpt), Contains("JDK 11 or 17 or 21, which differ; say which with --jdk"));
  CHECK(parse_replay(excerpt, as_jdk(17)).vm.version == "17");
  CHECK_THROWS_WITH(parse_replay(excerpt, as_jdk(25)), Contains("do not have the layout of JDK 25"));
  CHECK_THROWS_AS(parse_replay(excerpt, as_jdk(7)), UsageError);
}

TEST_CASE("a replay file reads the same with CRLF, a BOM, blank lines and keywords in capitals") {
  const std::string clean = contents_of(recordings[4].path(".replay"));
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

TEST_CASE("a cut replay file is refused") {
  const std::string whole = profile_lines(contents_of(recordings[2].path(".replay")));
  const size_t start = whole.find("ciMethodData Known optimized");
  CHECK_THROWS_WITH(parse_replay(whole.substr(0, start)), Contains("no ciMethodData line"));
  CHECK_THROWS_WITH(parse_replay("\n" + whole.substr(start, 100)), "line 2: the line is cut short");
  for (size_t end = start + 1; end < whole.find('\n', start); ++end)
    CHECK_THROWS_AS(parse_replay(whole.substr(0, end), as_jdk(17)), BadInput);
}

}  // namespace
}  // namespace mda::test
