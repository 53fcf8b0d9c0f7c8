// mdadump on an mdarun that is still running.
#include <mda/profile/hotspot/running_jvms.h>
#include <mda/tests/jit/profiled_run.h>
#include <mda/tests/support/child.h>

namespace mda::test {
namespace {

struct RunningProgram {
  explicit RunningProgram(const std::string& options) : child(mdarun_command(options + " Stepping")) {}
  void step(const std::string& line) {
    child.send(line + '\n');
    child.read_until("done " + line + '\n');
  }
  std::string save(const std::string& name, const std::string& seconds = "0") const {
    const RunResult result = mdadump({"snapshot", pid, "--sample", seconds, "-o", folder / name});
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return folder / name;
  }

  TempDir folder;
  Child child;
  std::string pid = std::to_string(child.pid());
};

}  // namespace

TEST_CASE("a running mdarun gives exact counts, and diff saves those between two moments") {
  RunningProgram program{"--tier baseline --allocations"};
  program.step("1");
  const std::string first = program.save("first.mda");
  for (const char* line : {"2", "3", "4"}) program.step(line);
  const std::string second = program.save("second.mda"), path = program.folder / "between.mda";
  CHECK(method_named(read_snapshot(second), "Stepping::step").invocations == 4000U);
  const std::vector<hotspot::RunningJvm> jvms = hotspot::list_jvms();
  const auto listed = std::ranges::find(jvms, program.child.pid(), &hotspot::RunningJvm::pid);
  REQUIRE(listed != jvms.end());
  CHECK(listed->main == "Stepping");

  REQUIRE(mdadump({"diff", second, first, "-o", path}).status == 0);
  const Snapshot between = read_snapshot(path);
  const Method& step = method_named(between, "Stepping::step");
  CHECK(step.invocations == 3000U);
  const Record branch = between.data(step).record_at(0);
  CHECK(std::pair{branch.taken(), branch.not_taken()} == std::pair<uint64_t, uint64_t>{2700, 300});
  CHECK(method_named(between, "Stepping::main").invocations == 0U);
  uint64_t arrays = 0;
  for (const SiteAllocations& site : between.events.allocations->sites)
    arrays += site.where.site.method.qualified_name() == "Stepping::step" ? site.count : 0;
  CHECK(arrays == 300);
  CHECK(mdadump({"diff", first, ProfiledRun{"Listed"}.path, "-o", path}).status == 2);
}

TEST_CASE("methods that were described during the run are saved as a live read describes them") {
  const TempDir folder;
  // Reading the options of modules runs over a thousand methods.
  RunningProgram program{"--add-opens java.base/java.lang=ALL-UNNAMED --profile " + folder / "end.mda"};
  program.step("1");
  const Snapshot live = read_snapshot(program.save("live.mda", "1"));
  program.child.finish();
  const Snapshot end = read_snapshot(folder / "end.mda");
  REQUIRE(live.methods.size() > 2 * 384);
  REQUIRE(end.methods.size() >= live.methods.size());
  const auto description = [](const Method& m) {
    return std::tie(m.class_name, m.name, m.descriptor, m.loader, m.source_file, m.bytecode, m.lines, m.references,
                    m.constants);
  };
  CHECK(std::ranges::equal(live.methods, std::span{end.methods}.first(live.methods.size()), {}, description,
                           description));
}

TEST_CASE("a running mdarun samples itself, and shows its code") {
  RunningProgram program{"background"};
  program.step("spin");
  const Snapshot snapshot = read_snapshot(program.save("run.mda", "2"));
  const CpuSamples& samples = *snapshot.samples;
  uint64_t in_mix = 0;
  for (const SampleNode& node : samples.nodes)
    if (samples.method_of(node).label() == "Stepping::mix" &&
        samples.method_of(samples.nodes.at(node.caller)).label() == "Stepping::main")
      in_mix += node.samples;
  CHECK(in_mix > samples.total() / 4 * 3);
  CHECK(std::ranges::any_of(snapshot.code->compilations, [&](const CompiledMethod& code) {
    return code.level == 4 && snapshot.code->methods[code.method].qualified_name() == "Stepping::mix";
  }));
  for (const char* command : {"code", "time", "findings"})
    CHECK_MESSAGE(mdadump({command, program.pid, "--sample", "0.2"}).status == 0, std::string{command});
}

}  // namespace mda::test
