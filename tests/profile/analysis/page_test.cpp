// The HTML report, and hostile names in every format. With MDA_CHROMIUM set, the page is also used in that browser.
#include <doctest/doctest.h>
#include <mda/profile/report/source_files.h>
#include <mda/tests/profile/analysis/editing.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

namespace mda::test {
namespace {

const std::string hostile_name = "</script><script>document.title='hit'</script><img src=x><!--\x1b[31m";

// The sample, with a hostile name wherever one fits, events of each kind, and `more` further methods.
Snapshot eventful_snapshot(size_t more) {
  Snapshot snapshot = sample_snapshot();
  snapshot.process.command = snapshot.classes[class_b] = hostile_name;
  snapshot.notes = {hostile_name};
  Method copy = work_of(snapshot);
  for (size_t i = 0; i < more; ++i) {
    copy.class_name = i == 0 ? hostile_name : "pkg.Copy" + std::to_string(i);
    copy.invocations = i;
    snapshot.methods.push_back(copy);
  }
  const MethodRef work{"pkg.Foo", "work", copy.descriptor};
  const CodeSite site{work, call_bci, 5};
  snapshot.events.compiler = {
      0,
      {{1, work, "baseline", 3, true, {}, 200, 0, 1000, 500}, {2, work, "optimizer", 4, false, {}, 0, 0, 9000, 900}},
      {{2, hostile_name, 9900}},
      {{2, "optimizer", site, "ifeq", "unstable_if", "reinterpret", 20'000}}};
  snapshot.events.allocations = {{{{site, hostile_name}, 3, 2448, 0}}};
  snapshot.events.specializations = {{{"call", {"megamorphic"}}},
                                     {{0, site, {}, {{0, {hostile_name}, 30}, {0, {"pkg.C"}, 10}}}}};
  return snapshot;
}

TEST_CASE("a hostile name stays text in every format") {
  const TempDir folder;
  const std::string file = saved(folder, "a.mda", eventful_snapshot(1)),
                    plain = saved(folder, "b.mda", sample_snapshot());
  for (const std::string format : {"text", "json", "html"}) {
    for (std::vector<std::string> command : {std::vector<std::string>{"findings", file}, {"diff", plain, file}}) {
      if (command[0] == "diff" && format == "html") continue;
      command.insert(command.end(), {"--format", format});
      CAPTURE(format);
      const RunResult result = mdadump(command);
      CHECK(result.status == 0);
      CHECK(contains(result.out, "document.title='hit'"));
      CHECK_FALSE(contains(result.out, "\x1b"));
      if (format != "text") CHECK_FALSE(contains(result.out, "<script>document"));
      if (format == "json") CHECK(nlohmann::json::accept(result.out));
    }
  }
}

TEST_CASE("source files are found by package, whatever their line ends") {
  const TempDir folder;
  REQUIRE(::mkdir((folder / "pkg").c_str(), 0700) == 0);
  folder.write("pkg/Foo.java", "\xef\xbb\xbfone\r\n\r\n\tthree\rfour");
  folder.write("Outside.java", "secret");
  Snapshot snapshot = sample_snapshot();
  Method& method = work_of(snapshot);
  SourceFiles sources{{folder / "pkg", folder.path()}};
  REQUIRE(sources.find(method) == 0u);
  CHECK(sources.files()[0] == SourceFiles::Lines{"one", "", "    three", "four"});
  method.source_file = "../Outside.java";
  CHECK(sources.find(method) == std::nullopt);
  CHECK_THROWS_AS(SourceFiles{{folder / "missing"}}, IoError);
}

TEST_CASE("the page works in a browser" * doctest::skip(std::getenv("MDA_CHROMIUM") == nullptr)) {
  const TempDir folder;
  REQUIRE(::mkdir((folder / "pkg").c_str(), 0700) == 0);
  folder.write("pkg/Foo.java", "\n\n\n\nshape.area(); // <b>\n");
  const RunResult page = mdadump({"findings", saved(folder, "a.mda", eventful_snapshot(4997)), "--format", "html",
                                  "--source-path", folder.path()});
  REQUIRE(page.status == 0);
  const std::string driver = contents_of(source_path("tests/profile/analysis/use_page.js"));
  const std::string file = folder.write("page.html", page.out + "<script>" + driver + "</script>");

  const char* chromium = std::getenv("MDA_CHROMIUM");
  std::vector<std::string> command{chromium ? chromium : "chromium",
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--user-data-dir=" + folder / "browser",
                                   "--dump-dom",
                                   "file://" + file};
  if (::geteuid() == 0) command.emplace_back("--no-sandbox");  // it does not start as root otherwise
  const RunResult browser = run(command);
  const size_t start = browser.out.find("<pre>"), end = browser.out.rfind("</pre>");
  REQUIRE_MESSAGE(end != std::string::npos, browser.err);
  const auto seen = nlohmann::json::parse(browser.out.substr(start + 5, end - start - 5));
  const auto shows = [&](const char* what, std::string_view part) {
    return contains(seen[what].get<std::string>(), part);
  };

  MESSAGE("5,000 methods were laid out after ", seen["openedMs"].get<double>(), " ms");
  CHECK(seen["error"] == nullptr);
  CHECK(seen["tabs"] == "Findings 4,998|Methods 5,000|Timeline 3|Allocations 1|Specializations 1");
  CHECK(shows("firstFinding", "megamorphic_callpkg.Foo::work, line 5"));
  CHECK(shows("chosenRow", "pkg.A 25.0%other 12.5%of 40,000"));
  CHECK(seen["barWidths"] == nlohmann::json{62, 25, 12});
  CHECK(seen["sourceLine"] == "5shape.area(); // <b>");
  CHECK(seen["rowsAfterMore"] == 80);
  CHECK(seen["busiest"] == "String::length");
  CHECK(shows("idlest", "</script><script>document.title='hit'</script><img src=x><!--\\x1b[31m::work"));
  CHECK(seen["searchTally"] == "8 of 5,000");  // Copy499, and Copy4990 to Copy4996
  CHECK(seen["lanes"] == "level 3|failed|deopt");
  CHECK(shows("allocations", "2,448100.0%"));
  CHECK(shows("specializations", "megamorphic (pkg.C) 25.0%"));
  CHECK(seen["foreignElements"] == 0);
  CHECK(shows("title", "<img src=x>"));
  CHECK(seen["requests"] == 0);
}

}  // namespace
}  // namespace mda::test
