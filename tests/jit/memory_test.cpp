// The heap keeps to its limit, and what dead objects hold is let go.
#include <fmt/core.h>
#include <mda/jit/runtime/threads/machine_limits.h>
#include <mda/tests/jit/profiled_run.h>

namespace mda::test {

TEST_CASE("programs with little live data run in a small heap, with few descriptors") {
  constexpr uint64_t most_resident_kib = (64 + 50) * 1024;
  const std::pair<const char*, uint64_t> cases[] = {
      {"gaps", 1'200'000},     {"queue", 20'000'000},      {"weak", 1},          {"finalizers", 1000},
      {"streams", 5000},       {"deflaters", 4000},        {"buffers", 2000},    {"hashed", 5'000'000},
      {"interned", 3'000'000}, {"kept-hashes", 1'200'000}, {"repointed", 50'000}};
  for (const auto& [name, expected] : cases) {
    std::vector<std::string> command = mdarun_command(fmt::format("background -Xmx64m Memory {}", name));
    command.insert(command.begin(), {"prlimit", "--nofile=1024"});
    const RunResult result = run(command);
    const std::string context = name + (": " + result.err);
    INFO(context);
    uint64_t answer = 0, resident_kib = UINT64_MAX;
    std::istringstream{result.out} >> answer >> resident_kib;
    CHECK(answer == expected);
    CHECK(resident_kib < most_resident_kib);
  }
}

TEST_CASE("garbage that dies young needs no whole collection, however little room there is") {
  for (const char* limit : {"-Xmx64m", "-Xmx128m"}) {
    const RunResult result = run(mdarun_command(fmt::format("--log gc {} Memory steady", limit)));
    CHECK(result.out.starts_with("1000\n"));
    const std::string_view log = result.err;
    REQUIRE(log.find("young collection") != log.npos);
    CHECK(log.find("whole collection", log.size() / 2) == log.npos);
  }
}

TEST_CASE("class loaders that share a constant take memory in proportion to their number") {
  constexpr uint64_t loaders = 10'000, most_kib_each = 20;
  uint64_t answer = 0, resident_kib = UINT64_MAX;
  std::istringstream{run(mdarun_command("Memory loaders")).out} >> answer >> resident_kib;
  CHECK(answer == loaders);
  CHECK(resident_kib < loaders * most_kib_each);
}

TEST_CASE("memory goes back to the system") {
  CHECK(run(mdarun_command("-Xmx1g Memory returned")).out.starts_with("1\n"));
}

TEST_CASE("the tightest control group around the process sets its limits") {
  constexpr size_t limit = 100 << 20;
  const TempDir version_2, version_1;
  version_2.write("proc/self/cgroup", "0::/pod/app\n");
  version_2.write("sys/fs/cgroup/pod/app/memory.max", "max\n");
  version_2.write("sys/fs/cgroup/pod/memory.max", fmt::format("{}\n", limit));
  version_2.write("sys/fs/cgroup/pod/app/cpu.max", "50000 100000\n");
  version_1.write("proc/self/cgroup", "5:cpu,cpuacct:/job\n4:memory:/job\n0::/\n");
  version_1.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", fmt::format("{}\n", limit));
  version_1.write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "100000\n");
  version_1.write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  for (const TempDir* root : {&version_2, &version_1}) {
    CHECK(jit::usable_memory(root->path()) == limit);
    CHECK(jit::usable_processors(root->path()) == 1);
  }
}

}  // namespace mda::test
