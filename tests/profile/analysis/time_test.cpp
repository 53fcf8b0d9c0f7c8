// `time` in each format, collapsed stacks from other profilers, and samples in a merge.
#include <doctest/doctest.h>
#include <mda/profile/analysis/cpu_time.h>
#include <mda/profile/analysis/merge.h>
#include <mda/profile/hotspot/sampling/collapsed_stacks.h>
#include <mda/tests/profile/analysis/timed_sample.h>

#include <nlohmann/json.hpp>
#include <regex>

namespace mda::test {
namespace {

nlohmann::json time_json(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"time", "--format", "json"});
  const RunResult result = mdadump(arguments);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return nlohmann::json::parse(result.out);
}

nlohmann::json row_named(const nlohmann::json& report, std::string_view name) {
  for (const nlohmann::json& row : report["methods"])
    if (row["name"] == name) return row;
  return nullptr;
}

TEST_CASE("self time has a method's dispatch, and total time counts recursion once") {
  const TempDir folder;
  const std::string file = saved(folder, "a.mda", timed_sample());
  const nlohmann::json report = time_json({file});
  CHECK(report["samples"] == 1000);
  CHECK(report["rooted"] == 0.97);
  CHECK(report["shares"] ==
        nlohmann::json{{"level_4", 0.38}, {"level_1", 0.3}, {"collector", 0.17}, {"dispatch", 0.1}, {"level_3", 0.05}});
  const nlohmann::json work = report["methods"][0];
  CHECK(work["name"] == "work");
  CHECK(work["self"] == 0.35);
  CHECK(work["total"] == 0.8);
  CHECK(work["dispatch"] == 0.1);
  CHECK(work["level"] == 4);
  CHECK(row_named(report, "area")["self"] == 0.18);
  CHECK(row_named(report, "area")["total"] == 0.23);
  CHECK(row_named(report, "idle")["with_libraries"] == 0.3);
  CHECK(row_named(report, "[dispatch]") == nullptr);

  for (const char* own : {"pkg", "pkg.*"}) {
    const nlohmann::json owned = time_json({file, "--own", own});
    CHECK(row_named(owned, "work")["with_libraries"] == 0.5);
    CHECK(row_named(owned, "area")["own"] == false);
  }
  CHECK(time_json({file, "--method", "Foo::*"})["methods"].size() == 2);
  CHECK(contains(mdadump({"time", file, "--method", "Foo::wrok"}).err, "did you mean pkg.Foo::work"));

  const std::string text = mdadump({"time", file}).out;
  CHECK(text.starts_with("1,000 CPU samples in 4.0 s: level 4 38.0%, level 1 30.0%, collector 17.0%"));
  CHECK(contains(text, "35.0%  80.0%      4  pkg.Foo::work\n"));
  CHECK(contains(text, "3.0% of the stacks lack their outer frames"));
  CHECK(contains(text, "DebugNonSafepoints"));
}

TEST_CASE("summary ranks by time where it has it, and calls nothing hottest where it does not") {
  const TempDir folder;
  const std::string timed = saved(folder, "a.mda", timed_sample()), counted = saved(folder, "b.mda", sample_snapshot());
  CHECK(contains(mdadump({timed}).out, "hottest\n35.0%"));
  CHECK_FALSE(contains(mdadump({counted}).out, "hot"));
  const auto methods = [](const std::string& file) {
    return nlohmann::json::parse(mdadump({file, "--format", "json"}).out)["methods"];
  };
  CHECK(methods(timed)[1]["name"] == "length");
  CHECK(methods(timed)[1]["self"] == 0.3);
  CHECK(methods(counted)[0]["self"] == nullptr);

  const RunResult none = mdadump({"time", counted});
  CHECK(none.status == 1);
  CHECK(contains(none.err, "has no CPU samples"));
}

TEST_CASE("collapsed stacks are written, and read back to the same times") {
  const TempDir folder;
  const std::string file = saved(folder, "a.mda", timed_sample()), plain = saved(folder, "b.mda", sample_snapshot());
  const std::string stacks = mdadump({"time", file, "--format", "collapsed"}).out;
  CHECK(stacks ==
        "[collector] 170\n"
        "[unknown];lib.A::area 30\n"
        "pkg.Main::run;pkg.Foo::work 200\n"
        "pkg.Main::run;pkg.Foo::work;[dispatch] 100\n"
        "pkg.Main::run;pkg.Foo::work;lib.A::area 150\n"
        "pkg.Main::run;pkg.Foo::work;lib.A::area;pkg.Foo::work 50\n"
        "pkg.Main::run;pkg.Foo::work;pkg.Foo::idle;java.lang.String::length 300\n");
  CHECK(mdadump({"time", file, "--format", "collapsed", "--method", "idle"}).out ==
        stacks.substr(stacks.rfind("pkg.Main")));

  const nlohmann::json read = time_json({plain, "--samples", folder.write("stacks", stacks)});
  for (const nlohmann::json& row : time_json({file}).value("methods", nlohmann::json{}))
    for (const char* key : {"class", "kind", "self", "total"})
      CHECK(row_named(read, row["name"].get<std::string>())[key] == row[key]);
  const std::string untidy = "\xef\xbb\xbf\r\n" + std::regex_replace(stacks, std::regex{"\n"}, " \r\n\r\n");
  CHECK(time_json({plain, "--samples", folder.write("untidy", untidy)}) == read);
  CHECK(mdadump({"time", plain, "--samples", folder / "stacks", "-o", folder / "stacks"}).status == 2);
  CHECK(mdadump({"diff", plain, plain, "--samples", folder / "stacks"}).status == 2);
}

TEST_CASE("the VM's functions and its stubs keep their kind in collapsed stacks") {
  Snapshot snapshot = sample_snapshot();
  SampleTree tree;
  const SampledFrame run{tree.method({{"pkg.Main", "run", "()V"}}), 0, 0};
  tree.add(std::array{run, SampledFrame{tree.method({{"libjvm.so", "JVM_Clone", ""}, Work::vm})}}, 50);
  tree.add(std::array{run, SampledFrame{tree.method({{"", "jint_arraycopy", ""}, Work::stub})}}, 30);
  tree.add(std::array{run, SampledFrame{tree.method({{"libz.so", "adler32", ""}, Work::native})}}, 20);
  snapshot.samples = tree.take();
  const TempDir folder;
  const std::string file = saved(folder, "a.mda", snapshot);
  const std::string stacks = mdadump({"time", file, "--format", "collapsed"}).out;
  const nlohmann::json read = time_json({file, "--samples", folder.write("stacks", stacks)});
  CHECK(read["shares"] == nlohmann::json{{"vm", 0.5}, {"stub", 0.3}, {"native", 0.2}});
  CHECK(row_named(read, "JVM_Clone")["kind"] == "vm");
}

TEST_CASE("a note says when --own matches nothing, or the stacks seem to be another program's") {
  const TempDir folder;
  const std::string file = saved(folder, "a.mda", timed_sample());
  const auto notes = [&](const std::string& option, const std::string& value) {
    return time_json({file, option, value})["notes"].dump();
  };
  CHECK(contains(notes("--own", "com.nobody"), "No method matches --own"));
  CHECK(notes("--own", "pkg") == "[]");
  CHECK(notes("--own", "lib") == "[]");  // only the samples have it
  CHECK(contains(notes("--samples", folder.write("other", "other/Main.run 5")), "may be another program's"));
  CHECK(notes("--samples", folder.write("same", "other/Main.run;pkg/Foo.work 5")) == "[]");
}

TEST_CASE("a Java frame is known however a profiler spells it") {
  Snapshot snapshot = sample_snapshot();
  const SampledMethod work{{"pkg.Foo", "work", work_of(snapshot).descriptor}, Work::java, "app"};
  for (const std::string frame :
       {"pkg/Foo.work", "pkg.Foo.work_[j]", "pkg/Foo.work:12_[0]", "pkg/Foo.work(ILjava/lang/Object;)I",
        "pkg/Foo.work(ILjava/lang/Object|)I_[i]", "pkg.Foo.work(int, Object)", "Lpkg/Foo;::work", "pkg/Foo:::work_[j]",
        "int pkg.Foo.work(int, java.lang.Object)"}) {
    CAPTURE(frame);
    const CpuSamples samples =
        hotspot::parse_collapsed_stacks("[main tid=7];a/B.get()La/C;;" + frame + ";itable stub 3", snapshot);
    REQUIRE(samples.nodes.size() == 4);
    CHECK(samples.method_of(samples.nodes[1]) == SampledMethod{{"a.B", "get", "()La/C;"}});
    CHECK(samples.method_of(samples.nodes[2]) == work);
    CHECK(samples.method_of(samples.nodes[3]).work == Work::dispatch);
  }
  for (const std::string frame : {"malloc.part.0", "libc.so.6", "/usr/lib/libz.so", "std::thread::run",
                                  "Klass::is_subtype_of", "do_syscall_64_[k]"})
    CHECK_MESSAGE(hotspot::parse_collapsed_stacks(frame + " 1", snapshot).methods[0].work == Work::native, frame);
  const CpuSamples compiler = hotspot::parse_collapsed_stacks("CompileBroker::compiler_thread_loop;malloc 1", snapshot);
  CHECK(compiler.method_of(compiler.nodes[1]).work == Work::compiler);

  const auto parse = [&](std::string_view text) { return hotspot::parse_collapsed_stacks(text, snapshot); };
  CHECK_THROWS_WITH_AS(parse("a;b 1\r\n\r\na;b\r\n"), doctest::Contains("line 3: expected frames"), BadInput);
  for (const char* bad : {"a -1", "a 1.5", "a 99999999999999999999", "; 1", "7", "", "a 18446744073709551615\nb 1"})
    CHECK_THROWS_AS(parse(bad), BadInput);
}

TEST_CASE("pprof reads what is written for it" * doctest::skip(run({"go", "version"}).status != 0)) {
  const TempDir folder;
  REQUIRE(
      mdadump({"time", saved(folder, "a.mda", timed_sample()), "--format", "pprof", "-o", folder / "a.pb.gz"}).status ==
      0);
  const auto pprof = [&](const char* report, const char* option) {
    const RunResult result = run({"go", "tool", "pprof", report, option, folder / "a.pb.gz"});
    CHECK(result.err == "");
    return std::regex_replace(result.out, std::regex{" +"}, " ");
  };
  const std::string top = pprof("-top", "-unit=ms");
  CHECK(contains(top, "Total samples = 4000ms"));
  CHECK(contains(top, " 1400ms 35.00% 35.00% 3200ms 80.00% pkg.Foo::work\n"));
  CHECK(contains(top, " 1200ms 30.00% pkg.Foo::idle (inline)\n"));
  CHECK(contains(pprof("-top", "-lines"), "pkg.Foo::work pkg/Foo.java:5\n"));
}

TEST_CASE("a merge adds CPU time, in any order, unless an input has none") {
  const Snapshot a = timed_sample();
  Snapshot b = sample_snapshot();
  b.samples = hotspot::parse_collapsed_stacks("pkg.Other::run 500\n[collector] 500", b);
  b.samples->period_ns = 2'000'000;
  const auto sum = [](const Snapshot& first, double first_weight, const Snapshot& second, double second_weight) {
    analysis::Merger merger;
    merger.add(first, first_weight);
    merger.add(second, second_weight);
    return merger.result();
  };
  const Snapshot merged = sum(a, 1, b, 2);  // 4 s, and twice 2 s
  CHECK(merged.samples == sum(b, 2, a, 1).samples);
  const analysis::CpuTime time{merged};
  CHECK(time.total() == 4000);
  CHECK(time.ranked()[0]->method->name == "[collector]");
  CHECK(time.ranked()[0]->self == 340 + 1000);

  const Snapshot partial = sum(a, 1, sample_snapshot(), 1);
  CHECK_FALSE(partial.samples);
  CHECK(std::ranges::any_of(partial.notes, [](auto& note) { return note.starts_with("CPU samples were left out"); }));
}

TEST_CASE("a tree of samples that points outside itself is refused") {
  for (const auto damage :
       {+[](SampleNode& node) { node.caller = 1; }, +[](SampleNode& node) { node.frame.method = 99; },
        +[](SampleNode& node) { node.frame.level = 5; }}) {
    Snapshot snapshot = timed_sample();
    damage(snapshot.samples->nodes[1]);
    CHECK_THROWS_AS(snapshot.check(), BadInput);
  }
}

}  // namespace
}  // namespace mda::test
