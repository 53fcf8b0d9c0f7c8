// The HTML report, and hostile names in every format. With MDA_CHROMIUM or MDA_FIREFOX set, the page is used in it.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <mda/profile/report/source_files.h>
#include <mda/tests/profile/analysis/timed_sample.h>
#include <mda/tests/support/child.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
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

// Ten cases, of which the last is taken most; a cast that records 20 of 1,000 executions; and a call, after as many
// nops as make 14 KB.
void add_large_method(Snapshot& snapshot) {
  constexpr uint8_t cases = 10, end = 56;
  Method& method = add_caller(snapshot, "pkg.Large", "run", "", 1);
  method.bytecode = {0x1a, 0xaa, 0, 0, 0, 0, 0, end - 1, 0, 0, 0, 0, 0, 0, 0, cases - 1};
  for (uint8_t i = 0; i < cases; ++i) method.bytecode.insert(method.bytecode.end(), {0, 0, 0, end - 1});
  method.bytecode.insert(method.bytecode.end(), {0x2b, 0xc0, 0, 1});
  method.bytecode.resize(14'000);
  method.bytecode.insert(method.bytecode.end(), {0xb8, 0, 1, 0xac});
  method.references = {{14'000, work_of(snapshot).signature()}};
  clear_profile(snapshot, method);
  MethodDataWriter mdo{method.mdo, snapshot.layout};
  for (uint32_t i = 0; i < cases; ++i) mdo.add(mdo.find(1), cell::arm_count(i + 1), i == cases - 1 ? 910 : 10);
  for (const uint64_t klass : {class_a, class_c}) mdo.count_receiver(mdo.find(end + 1), klass, 10);
  mdo.add(mdo.find(14'000), cell::count, 1000);
}

// Of 5,000 methods, from a VM that does not count the classes that find a type check's rows full.
Snapshot browsed_snapshot() {
  Snapshot snapshot = eventful_snapshot(4995);
  add_cpu_samples(snapshot);
  snapshot.layout.type_check_overflow = TypeCheckOverflow::dropped;
  work_of(snapshot).invocations = 5'000'000;
  const std::string descriptor = work_of(snapshot).descriptor;
  snapshot.health.compiler_enabled = true;
  snapshot.code = {{{{"pkg.Foo", "work", descriptor}, "app"}, {{"pkg.Foo", "idle", descriptor}}},
                   {{7,
                     0,
                     4,
                     {},
                     true,
                     0,
                     640,
                     {{0}, {1, 0, 41}},
                     {{0, call_bci, {}, Dispatch::megamorphic, true, CallReason::megamorphic}}}},
                   {}};
  add_large_method(snapshot);
  add_caller(snapshot, "pkg.Foo", "idle", "pkg.Large::run()I", 1);
  return snapshot;
}

// `browser` lacks only the address. The page is used in frames of two widths, and reports on the console.
void use_page_in(const TempDir& folder, std::vector<std::string> browser) {
  REQUIRE(::mkdir((folder / "pkg").c_str(), 0700) == 0);
  folder.write("pkg/Foo.java", "\n\n\n\nshape.area(); // <b>\n");
  const RunResult page = mdadump(
      {"findings", saved(folder, "a.mda", browsed_snapshot()), "--format", "html", "--source-path", folder.path()});
  REQUIRE_MESSAGE(page.status == 0, page.err);
  folder.write("page.html",
               page.out + "<script>" + contents_of(source_path("tests/profile/analysis/use_page.js")) + "</script>");
  browser.push_back("file://" +
                    folder.write("frames.html", contents_of(source_path("tests/profile/analysis/frames.html"))));
  Child process{browser};
  const std::string console = process.read_until(":SEEN");
  process.kill(SIGTERM);
  const size_t start = console.find("SEEN:") + 5;
  const auto seen = nlohmann::json::parse(console.substr(start, console.find(":SEEN") - start));
  const auto shows = [&](const char* what, std::string_view part) {
    const std::string text = seen.value(what, "");
    CHECK_MESSAGE(contains(text, part), std::string{what}, ": ", text);
  };
  REQUIRE(seen.value("error", "") == "");
  note_figure(fmt::format("5,000 methods were laid out after {} ms, and a method of 14 KB in {} ms",
                          seen["openedMs"].get<double>(), seen["largeMs"].get<double>()));

  shows("tabs", "|Time|Methods 5,002|Timeline 3|Allocations 1|Specializations 1");  // two are only sampled
  shows("health", "compiler");
  shows("firstFinding", "medium megamorphic_call pkg.Foo::work, line 5");
  shows("chosenRow", "pkg.A 25.0%other 12.5%of 40,000");
  CHECK(seen["barWidths"] == nlohmann::json{62, 25, 12});
  CHECK(seen["sourceLine"] == "5shape.area(); // <b>");
  CHECK(seen["focusIsOnChosenRow"] == true);
  shows("castRow", "pkg.A 1.0%pkg.C 1.0%unrecorded 98.0%of about 1,000");
  shows("ownFindings", "40,000 calls");
  shows("callers", "pkg.Large::run, line 20 1,000 calls");
  shows("tree", "@36 call pkg.Shape::area megamorphic@41 inlined pkg.Foo::idle(int, Object)");

  const std::string work = "/pkg.Foo::work(ILjava/lang/Object;)I@";
  CHECK(seen["address"] == "#findings" + work + "36");
  CHECK(seen["addressAfterTab"] == "#methods" + work + "36");
  CHECK(seen["addressOfRow"] == "#methods" + work + "33");
  shows("afterCall", "pkg.Foo::work");
  shows("missing", "no method pkg.Gone::run");
  CHECK(seen["placesAfterBack"] == seen["placesBefore"]);
  CHECK(seen["placesBefore"][0] > 0);
  CHECK(seen["otherTabsTop"] == 0);

  CHECK(seen["rowsAfterMore"] == 80);
  CHECK(seen["hottest"] == "pkg.Foo::work");
  CHECK(seen["busiest"] == "String::length");
  shows("hostile", "</script><script>document.title='hit'</script><img src=x><!--\\x1b[31m::work");
  // Copy499 and Copy4990 to Copy4994; then Foo.work, *::idle and pkg/Foo#idle(int
  CHECK(seen["searchTallies"] == nlohmann::json{"6 of 5,002", "1 of 5,002", "2 of 5,002", "1 of 5,002"});
  CHECK(seen["overloads"] == "pkg.Foo::idle(int, Object)|pkg.Foo::idle()");
  shows("switchRow", "case 9 91.0%");
  shows("switchRow", "2 more 2.0%");
  CHECK(seen["switchColours"] == 9);
  CHECK(seen["largeRows"] < 1000);
  CHECK(seen["largeRowsUnfolded"] > 13'000);

  CHECK(seen["frameWidths"] == nlohmann::json{{"pkg.Foo::work", 80}, {"[collector]", 17}, {"lib.A::area", 20}});
  CHECK(seen["frameColours"] == 4);  // of the interpreter, level 4, level 1 and dispatch
  CHECK(seen["zoomedWidth"] == 100);
  shows("afterFrame", "pkg.Foo::idle");
  CHECK(seen["widthAfterBack"] == 30);
  shows("byClass", "pkg.Foo35.0%80.0%");
  shows("byPackage", "pkg35.0%80.0%");
  shows("byPackage", "lib18.0%23.0%");

  CHECK(seen["lanes"] == "level 3|failed|deopt");
  shows("allocations", "2,448100.0%");
  shows("specializations", "call: megamorphic");
  shows("specializations", "pkg.C 25.0%");
  CHECK(seen["foreignElements"] == 0);
  shows("title", "<img src=x>");
  CHECK(seen["requests"] == 0);

  CHECK(seen["narrowNameLines"] == 1);
  CHECK(seen["narrowOverflow"] == 0);
  CHECK(seen["narrowChosenIsVisible"] == true);
}

const char* browser_from(const char* variable) {
  const char* path = std::getenv(variable);
  return path ? path : "";
}

TEST_CASE("the page works in the Chromium browser" * doctest::skip(*browser_from("MDA_CHROMIUM") == '\0')) {
  const TempDir folder;
  std::vector<std::string> command{browser_from("MDA_CHROMIUM"),
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--enable-logging=stderr",
                                   "--window-size=1400,1000",
                                   "--user-data-dir=" + folder / "browser"};
  if (::geteuid() == 0) command.emplace_back("--no-sandbox");  // it does not start as root otherwise
  use_page_in(folder, command);
}

TEST_CASE("the page works in the Firefox browser" * doctest::skip(*browser_from("MDA_FIREFOX") == '\0')) {
  const TempDir folder;
  REQUIRE(::mkdir((folder / "browser").c_str(), 0700) == 0);
  folder.write("browser/user.js", R"(user_pref("browser.dom.window.dump.enabled", true);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
)");
  use_page_in(folder, {"env", "HOME=" + folder.path(), browser_from("MDA_FIREFOX"), "--headless", "--offline",
                       "--no-remote", "--profile", folder / "browser"});
}

}  // namespace
}  // namespace mda::test
