// Events in files and reports: snapshots, Harpoon files, JFR recordings, and the mdadump commands that show them.
#include <doctest/doctest.h>
#include <mda/profile/events/harpoon.h>
#include <mda/profile/events/jfr.h>
#include <mda/profile/report/allocations.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tests/support/installed_jdks.h>
#include <mda/tests/support/support.h>

#include <nlohmann/json.hpp>

namespace {

using namespace mda;
using namespace mda::test;
using nlohmann::json;

const MethodRef bar{"pkg.Foo$Inner", "bar", "(ILjava/lang/String;)I"}, odd{"caf\xC3\xA9.Odd", "two words%\x1b\n", ""};

Snapshot snapshot_with_events() {
  Snapshot snapshot;
  snapshot.layout = hotspot17_layout();
  snapshot.events.compiler = {
      .start_epoch_ns = 1'700'000'000'000'000'000,  // 2023-11-14T22:13:20Z
      .compilations = {{1, bar, "baseline", 3, true, {}, 400, 0, 1'000'000, 250'000},
                       {2, bar, "optimizer", 4, true, 17, 5'000'000'000, 35, 2'000'000'000, 1'500'000},
                       {300, odd, "optimizer", 4, false, {}, 0, 0, 3'000'000'000, 10}},
      .failures = {{300, std::string(200, 'x'), 3'000'000'010}},
      .deoptimizations = {{2, "optimizer", {bar, 21, 8}, "ifne", "unstable_if", "reinterpret", 2'500'000'000},
                          {2, "optimizer", {odd, 3, {}}, "aaload", "range_check", "none", 2'600'000'000}}};
  snapshot.events.allocations = {{{{{bar, 8, 15}, "long[]"}, 10, 8160},
                                  {{{bar, 20, 16}, "pkg.A"}, 981, 15696},
                                  {{{odd, 0, {}}, "-"}, 9, 216},
                                  {{{odd, 4, {}}, "pkg.A"}, 0, 0}}};
  snapshot.events.specializations = {{{"call", {"monomorphic", "megamorphic"}}},
                                     {{0, {odd, 2, {}}, {}, {{0, {"pkg.A", "null"}, 3}}},
                                      {0, {bar, 1, 13}, odd, {{1, {"pkg.C"}, 17}, {0, {"pkg.A"}, 5}}}}};
  return snapshot;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

struct EventFiles {
  EventFiles() { write_snapshot(snapshot, path); }

  std::string report(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin() + 1, path);
    const RunResult result = mdadump(arguments);
    REQUIRE_MESSAGE(result.status == 0, result.err);
    CHECK_FALSE(contains(result.out, "\x1b"));
    return result.out;
  }
  json json_report(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--format", "json"});
    return json::parse(report(arguments));
  }

  Snapshot snapshot = snapshot_with_events();
  AllocationProfile allocations = snapshot.events.allocations.value_or(AllocationProfile{});
  TempDir folder;
  std::string path = folder / "events.mda";
};

void check_recording(const std::string& jfr, const std::string& file) {
  const RunOptions in_utc{.environment = {"TZ=UTC", "LC_ALL=C.UTF-8"}};
  const RunResult printed = run({jfr, "print", "--json", file}, in_utc);
  REQUIRE_MESSAGE(printed.status == 0, printed.err);
  const json events = json::parse(printed.out)["recording"]["events"];
  REQUIRE(events.size() == 6);
  std::map<std::string, std::vector<json>> by_type;
  for (const json& event : events) by_type[event["type"]].push_back(event["values"]);

  json osr = by_type["jdk.Compilation"].at(1);
  osr.erase("eventThread");
  CHECK(osr == json::parse(R"json({"startTime": "2023-11-14T22:13:22Z", "duration": "PT0.0015S", "compileId": 2,
      "compiler": "optimizer", "compileLevel": 4, "succeded": true, "isOsr": true, "codeSize": 5000000000,
      "inlinedBytes": 35,
      "method": {"type": {"name": "pkg/Foo$Inner"}, "name": "bar", "descriptor": "(ILjava/lang/String;)I"}})json"));
  CHECK(by_type["jdk.Compilation"].at(2)["succeded"] == false);
  CHECK(by_type["jdk.Compilation"].at(2)["method"]["type"]["name"] == "caf\xC3\xA9/Odd");
  CHECK(by_type["jdk.CompilationFailure"].at(0)["failureMessage"] == std::string(200, 'x'));
  CHECK(by_type["jdk.CompilationFailure"].at(0)["compileId"] == 300);
  CHECK(by_type["jdk.Deoptimization"].at(1)["lineNumber"] == -1);

  const std::string text = run({jfr, "print", file}, in_utc).out;
  for (const char* line : {"method = pkg.Foo$Inner.bar(int, String)", "codeSize = 400 bytes", "lineNumber = 8",
                           "bci = 21", "instruction = \"ifne\"", "reason = \"unstable_if\"", "action = \"reinterpret\"",
                           "action = \"none\"", "eventThread = \"main\""})
    CHECK_MESSAGE(contains(text, line), line);

  std::string summary = run({jfr, "summary", file}, in_utc).out;
  while (contains(summary, "  ")) summary = replaced(summary, "  ", " ");
  for (const char* line : {"Start: 2023-11-14 22:13:20", "Duration: 3 s", "jdk.Compilation 3 ",
                           "jdk.CompilationFailure 1 ", "jdk.Deoptimization 2 "})
    CHECK_MESSAGE(contains(summary, line), summary);
}

void check_jfr_tool(const EventFiles& files, const std::string& jfr) {
  const std::string file = files.folder / "events.jfr", empty = files.folder / "empty.jfr";
  files.report({"compilations", "--jfr", file});
  write_jfr({}, empty);
  check_recording(jfr, file);
  CHECK(run({jfr, "print", empty}).status == 0);
}

}  // namespace

TEST_CASE_FIXTURE(EventFiles, "events survive a snapshot, and an index that leads nowhere is refused") {
  CHECK(read_snapshot(path).events == snapshot.events);
  for (const SpecializedNode& node : {SpecializedNode{1, {}, {}, {}}, SpecializedNode{0, {}, {}, {{1, {}, 1}}}}) {
    snapshot.events.specializations = {{{"call", {"direct"}}}, {node}};
    CHECK_THROWS_AS(decode_snapshot(encode_snapshot(snapshot)), BadInput);
  }
}

TEST_CASE_FIXTURE(EventFiles, "the jfr tool of JDK 17 reads our recording" * doctest::skip(!installed_jdk(17))) {
  check_jfr_tool(*this, installed_jdk(17).value().tool("jfr"));
}

TEST_CASE_FIXTURE(EventFiles, "the jfr tool of JDK 25 reads our recording" * doctest::skip(!installed_jdk(25))) {
  check_jfr_tool(*this, installed_jdk(25).value().tool("jfr"));
}

TEST_CASE_FIXTURE(EventFiles, "a continuation is shown as one, and not as OSR") {
  std::vector<Compilation>& compilations = snapshot.events.compiler.value().compilations;
  compilations[0].continuation = {ContinuationEntry::Cause::handler, 40};
  compilations[2].continuation = {ContinuationEntry::Cause::deoptimization, 0};
  write_snapshot(snapshot, path);
  CHECK(read_snapshot(path).events == snapshot.events);
  for (const char* part :
       {"level 3 handler continuation", "bar @40", "level 4 deoptimization continuation", "level 4 OSR"})
    CHECK_MESSAGE(contains(report({"compilations"}), part), part);
  const json listed = json_report({"compilations"})["compilations"];
  CHECK(listed[0]["continuation"] == "handler");
  CHECK(listed[0]["continuation_bci"] == 40);
  CHECK(listed[0]["is_osr"] == false);
  CHECK(listed[1]["continuation"].is_null());
}

TEST_CASE_FIXTURE(EventFiles, "Harpoon files read back the same, however they were saved") {
  const std::string results = harpoon::format_results(allocations), numbering = harpoon::format_numbering(allocations);
  CHECK(results == "4\n10\n8160\n981\n15696\n9\n216\n0\n0\n");
  const std::function<std::string(std::string)> variants[] = {
      [](std::string text) { return text; },
      [](std::string text) { return replaced(std::move(text), "\n", "\r\n"); },
      [](std::string text) { return replaced(std::move(text), "\n", "\r"); },
      [](const std::string& text) { return "\xEF\xBB\xBF" + text; },
      [](std::string text) { return "\n" + replaced(std::move(text), "\n", " \t\n\n  "); },
      [](const std::string& text) { return text.substr(0, text.size() - 1); },
      [](std::string text) { return replaced(replaced(std::move(text), "id class", "ID\tClass"), "end", "END"); }};
  for (const auto& vary : variants)
    CHECK(harpoon::parse_results(vary(results), harpoon::parse_numbering(vary(numbering))) == allocations);
}

TEST_CASE_FIXTURE(EventFiles, "the older Harpoon form has counts only, and is never mistaken for a cut file") {
  const auto sites = harpoon::parse_numbering(harpoon::format_numbering(allocations));
  const AllocationProfile old = harpoon::parse_results("4\n10\n981\n9\n0\n", sites);
  CHECK((old.sites[1].count == 981 && !old.sites[1].bytes));
  CHECK(harpoon::format_results(old) == "4\n10\n981\n9\n0\n");

  const std::string half = "4\n10\n8160\n981\n15696\n";
  CHECK_THROWS_WITH(harpoon::parse_results(half, sites), doctest::Contains("line 5: the file is either cut"));
  CHECK(harpoon::parse_results(half, sites, harpoon::Form::counts_only).sites[1].count == 8160);
}

TEST_CASE_FIXTURE(EventFiles, "a bad Harpoon file gets an error with its line") {
  const std::string results = harpoon::format_results(allocations), numbering = harpoon::format_numbering(allocations);
  const auto sites = harpoon::parse_numbering(numbering);
  const std::pair<std::string, const char*> bad_results[] = {
      {"", "line 1: the file is empty"},
      {"\n3\n1\n2\n3\n", "line 2: the results are for 3 sites, but the numbering has 4"},
      {"4\r\n10\r\n\r\n8,160\r\n", "line 4: \"8,160\" is not an unsigned decimal number"},
      {"12:00:01 4\n12:00:01 10\n", "line 1: the line starts with \"12:00:01 \", as if pasted"},
      {{"4\0\n\0", 4}, "it is UTF-16 text"},
      {"4\n-1\n", "line 2: \"-1\" is not"},
      {"4\n18446744073709551616\n", "line 2: \"18446744073709551616\" is too large"},
      {"4\n10\n8160\n981\n", "line 4: the file is cut"},
      {results + "7\n", "line 10: 4 sites need only 8 values"}};
  for (const auto& each : bad_results)
    CHECK_THROWS_WITH_AS(harpoon::parse_results(each.first, sites), doctest::Contains(each.second), BadInput);

  const std::pair<std::string, const char*> bad_numberings[] = {
      {"> " + numbering, "line 1: the line starts with \"> \", as if pasted"},
      {"\xff\xfe" + numbering, "it is UTF-16 text"},
      {results, "line 1: a numbering file begins with"},
      {replaced(numbering, "\n1 ", "\n2 "), "line 3: expected id 1"},
      {replaced(numbering, " 8 15 ", " 8 x "), "line 2: \"x\" is not"},
      {replaced(numbering, " 8 15 ", " 8 "), "line 2: expected"},
      {replaced(numbering, "%20", "%2"), "line 4: a % in a name"},
      {numbering + numbering, "line 7: there is text after"}};
  for (const auto& each : bad_numberings)
    CHECK_THROWS_WITH_AS(harpoon::parse_numbering(each.first), doctest::Contains(each.second), BadInput);

  for (size_t size = 0; size + 1 < numbering.size(); ++size)
    CHECK_THROWS_AS(harpoon::parse_numbering(numbering.substr(0, size)), BadInput);
  for (size_t size = 0; size + 1 < results.size(); ++size)
    if (size == 0 || results[size - 1] == '\n')
      CHECK_THROWS_AS(harpoon::parse_results(results.substr(0, size), sites), BadInput);
}

TEST_CASE_FIXTURE(EventFiles, "mdadump allocations lists sites by falling count, and folds those under 1%") {
  const std::string text = report({"allocations"});
  CHECK(text.find("98.1%") < text.find("long[]"));  // which has exactly 1%
  CHECK(contains(text, "1 site under 1%"));
  CHECK_FALSE(contains(text, "two words"));
  CHECK(contains(report({"allocations", "--all"}), "two words"));

  const json all = json_report({"allocations"});
  CHECK(all["sites"].size() == 3);
  CHECK(all["sites"][1] == json::parse(R"json({"id": 0, "class": "pkg.Foo$Inner", "name": "bar", "bci": 8, "line": 15,
      "descriptor": "(ILjava/lang/String;)I", "type": "long[]", "count": 10, "bytes": 8160, "unsized": 0})json"));
  CHECK(all["total"]["bytes"] == 8160 + 15696 + 216);
  CHECK(json_report({"allocations", "--method", "Odd::*"})["sites"][0]["id"] == 2);
  CHECK(json_report({"allocations", "--top", "1"})["sites"].size() == 1);
  CHECK(contains(mdadump({"allocations", path, "--method", "pkg.Foo$Inner::baz"}).err, "pkg.Foo$Inner::bar"));

  report({"allocations", "--harpoon", folder / "results.txt"});
  path = folder / "results.txt";
  CHECK(json_report({"allocations"}) == all);
  path = folder.write("old.txt", "4\n10\n981\n9\n0\n");
  CHECK(json_report({"allocations", "--numbering", folder / "results.txt.numbering"})["sites"][0]["bytes"].is_null());
}

TEST_CASE_FIXTURE(EventFiles, "the allocation printer shows each row to a visitor, and an unknown size as unknown") {
  allocations.sites[0].unsized = 1;
  Output out;
  const auto visitor = [](const SiteAllocations& site, AllocationRow& row) {
    row.type += fmt::format(" of {}", site.bytes.value_or(0) / site.count);
  };
  write_allocations(out, allocations, {}, {.visitor = visitor});
  CHECK(contains(out.text(), "pkg.A of 16"));
  CHECK(contains(out.text(), ">= 8,160"));
}

TEST_CASE_FIXTURE(EventFiles, "mdadump compilations puts events in order of time") {
  const std::string text = report({"compilations"});
  CHECK(text.find("level 4 OSR") < text.find("unstable_if"));
  CHECK(text.find("range_check") < text.find("failed"));
  CHECK(contains(text, "2 deoptimizations: range_check 1, unstable_if 1."));

  const auto sizes = [&](const std::vector<std::string>& arguments) {
    const json events = json_report(arguments);
    return std::vector{events["compilations"].size(), events["failures"].size(), events["deoptimizations"].size()};
  };
  CHECK(sizes({"compilations"}) == std::vector<size_t>{3, 1, 2});
  CHECK(sizes({"compilations", "--method", "bar"}) == std::vector<size_t>{2, 0, 2});  // one trap is in inlined code
  CHECK(sizes({"compilations", "--method", "Odd::*"}) == std::vector<size_t>{1, 1, 1});
  CHECK(json_report({"compilations", "--top", "1"})["compilations"][0]["osr_bci"] == 17);
}

TEST_CASE_FIXTURE(EventFiles, "mdadump specializations lists the busiest node first") {
  const json all = json_report({"specializations"});
  CHECK(all["nodes"][0]["line"] == 13);
  CHECK(all["nodes"][0]["executions"][0] ==
        json::parse(R"json({"specialization": "megamorphic", "types": ["pkg.C"], "count": 17})json"));
  CHECK(all["kinds"][0]["average"] == 12.5);
  CHECK(all["kinds"][0]["busiest"]["name"] == "bar");
  const std::string text = report({"specializations"});
  for (const char* part : {"(pkg.A, null)", "[monomorphic, megamorphic]", "68.0%"})
    CHECK_MESSAGE(contains(text, part), text);
}

TEST_CASE_FIXTURE(EventFiles, "a source without a section says how to record it") {
  snapshot.events = {};
  write_snapshot(snapshot, path);
  for (const char* command : {"compilations", "allocations", "specializations"}) {
    const RunResult result = mdadump({command, path});
    CHECK(result.status == 1);
    CHECK(contains(result.err, "mdarun --"));
  }
}
