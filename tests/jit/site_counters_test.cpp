// Allocation and specialization profiles against arithmetic, in every tier and across deoptimizations.
#include <fmt/core.h>
#include <mda/profile/events/allocation_statistics.h>
#include <mda/profile/events/harpoon.h>
#include <mda/tests/jit/profiled_run.h>

#include <map>

namespace mda::test {
namespace {

const std::string modes[] = {"--tier baseline --probes plain ", "--tier baseline ",
                             "--tier baseline --eager --stress 1 ", "--tier tiered ",
                             "--tier tiered --eager --stress 2 --verify-ir "};

using Counts = std::map<std::string, uint64_t>;

// The bytes of arrays of each length below `lengths`, which have an 8-byte header and are rounded up to 16.
uint64_t bytes_of_arrays(uint64_t lengths, uint64_t element) {
  uint64_t bytes = 0;
  for (uint64_t length = 0; length < lengths; ++length) bytes += (8 + length * element + 15) / 16 * 16;
  return bytes;
}

// By "specialization type type...".
Counts executions_in(const ProfiledRun& run, const std::string& method, const std::string& kind) {
  const SpecializationProfile& profile = *run.snapshot.events.specializations;
  Counts counts;
  for (const SpecializedNode& node : profile.nodes) {
    if (node.site.method.qualified_name() != "Specializing::" + method || profile.kinds[node.kind].name != kind)
      continue;
    for (const SpecializedExecutions& each : node.executions) {
      std::string key = profile.specialization_name(node, each);
      for (const std::string& type : each.types) key += " " + type.substr(type.find_last_of("$.") + 1);
      counts[key] += each.count;
    }
  }
  return counts;
}

}  // namespace

TEST_CASE("allocation counts and bytes are exact, and add up to the heap's total") {
  constexpr uint64_t n = 60'000;
  for (const std::string& mode : modes) {
    CAPTURE(mode);
    const ProfiledRun run{mode + "--allocations --stats Allocating more"};
    const AllocationProfile& profile = *run.snapshot.events.allocations;
    const auto check = [&](const std::string& method, const std::string& type, uint64_t count, uint64_t bytes) {
      INFO(method, " ", type);
      const auto site = std::find_if(profile.sites.begin(), profile.sites.end(), [&](const SiteAllocations& each) {
        return each.where.site.method.qualified_name() == method && each.where.type == type;
      });
      REQUIRE(site != profile.sites.end());
      CHECK(site->count == count);
      CHECK(*site->bytes == bytes);
    };
    check("Allocating::instance", "Allocating$Point", n, n * 16);
    check("Allocating::longs", "long[]", n, n / 100 * bytes_of_arrays(100, 8));
    check("Allocating::bytes", "byte[]", n, n / 30 * bytes_of_arrays(30, 1));
    check("Allocating::points", "Allocating$Point[]", n, n / 3 * bytes_of_arrays(3, 8));
    check("Allocating::grid", "int[][]", n, n * 32);
    check("Allocating::grid", "int[]", 3 * n, 3 * n * 32);
    check("Allocating::copy", "char[]", n, n * 48);
    check("java.lang.reflect.Array::newInstance", "double[]", n, n * 48);
    check("Allocating::never", "Allocating$Wide", 0, 0);
    check("Allocating::unused", "Allocating$Wide", n, n * 32);
    check("Allocating::unused", "Allocating$Point", n, n * 16);
    check("Allocating::escapes", "int[]", n, n * 16);
    check("Allocating::phases", "Allocating$Point", 50'000, 800'000);
    check("Allocating::phases", "Allocating$Wide", 10'000, 320'000);
    check("Allocating::refused", "short[]", n - n / 1000, (n - n / 1000) * 16);
    const std::string totals = run.result.err.substr(run.result.err.find('\n'));
    const uint64_t on_heap = std::stoull(totals), removed = std::stoull(totals.substr(totals.find(", and ") + 6));
    CHECK(on_heap + removed == *total_allocations(profile).bytes);
    if (mode == "--tier tiered ") CHECK(removed > n / 2 * (32 + 16));  // most of the objects of unused()
    CHECK(run.snapshot.events.compiler->deoptimizations.empty() == contains(mode, "baseline"));
  }
}

TEST_CASE("a site keeps its id in another tier, and beside more of the JDK") {
  const auto own_sites = [](const std::string& words) {
    const ProfiledRun run{words};
    std::vector<AllocationSite> sites;
    for (const SiteAllocations& site : run.snapshot.events.allocations->sites) {
      if (site.where.site.method.class_name != "Allocating") break;
      sites.push_back(site.where);
    }
    return sites;
  };
  const auto sites = own_sites("--allocations Allocating");
  CHECK(sites.size() == 14);  // the class's instructions that allocate
  CHECK(sites == own_sites("--allocations --tier baseline Allocating more"));
}

TEST_CASE("a run's allocations pass through Harpoon's files unchanged") {
  const ProfiledRun run{"--allocations Allocating"};
  const std::string results = run.folder / "results";
  REQUIRE(mdadump({"allocations", run.path, "--harpoon", results}).status == 0);
  CHECK(harpoon::read_files(results, harpoon::numbering_path(results)) == *run.snapshot.events.allocations);
}

TEST_CASE("every list of classes is counted exactly") {
  for (const std::string& mode : modes) {
    CAPTURE(mode);
    const ProfiledRun run{mode + "--specializations Specializing"};
    CHECK(executions_in(run, "six", "call") == Counts{{"monomorphic A", 3000},
                                                      {"bimorphic B", 6000},
                                                      {"megamorphic C", 9000},
                                                      {"megamorphic D", 12'000},
                                                      {"megamorphic E", 15'000},
                                                      {"megamorphic F", 18'000}});
    CHECK(executions_in(run, "late", "call") ==
          Counts{{"monomorphic A", 50'000}, {"bimorphic B", 10'000}, {"megamorphic C", 3000}});
    CHECK(executions_in(run, "arguments", "call") ==
          Counts{{"direct String null", 21'000}, {"direct String C", 42'000}});
    CHECK(executions_in(run, "isA", "type_check") ==
          Counts{{"exact A", 15'750}, {"subclass B", 15'750}, {"failed C", 15'750}, {"null null", 15'750}});
    CHECK(executions_in(run, "cast", "type_check") == Counts{{"interface D", 62'900}, {"failed String", 100}});
    CHECK(executions_in(run, "store", "type_check") ==
          Counts{{"exact A A[]", 31'500}, {"subclass B A[]", 31'500}, {"null null A[]", 100}});

    const Counts pairs = executions_in(run, "pairs", "call");
    CHECK(pairs.size() == 30 * 30);
    CHECK(std::all_of(pairs.begin(), pairs.end(), [](const auto& pair) { return pair.second == 63'000 / 900; }));
    std::string sixteen = "direct";
    for (std::string type = "int[]"; type.size() <= 3 + 2 * 16; type += "[]") sixteen += " " + type;
    CHECK(executions_in(run, "many", "call") == Counts{{sixteen, 63'000}});

    if (!contains(mode, "baseline")) continue;
    const TypeProfile rows = run.snapshot.data(run.method("Specializing::six")).find(1).type_profile();
    REQUIRE(rows.size == 2);
    CHECK(rows.rows[0].count + rows.rows[1].count == 3000 + 6000);
    CHECK(*rows.other == 9000 + 12'000 + 15'000 + 18'000);
  }
}

TEST_CASE("switched off, neither profile leaves anything in the code or the snapshot") {
  const auto has_counting = [](const ProfiledRun& run) {
    REQUIRE(contains(run.result.err, "[optimized]"));
    return contains(run.result.err, "site counter") || contains(run.result.err, "  tally ");
  };
  for (const auto& [program, option] :
       {std::pair{"Allocating", "--allocations"}, {"Specializing", "--specializations"}}) {
    const std::string words = fmt::format("--print-ir {0}::* {0}", program);
    const ProfiledRun off{words};
    CHECK_FALSE(has_counting(off));
    CHECK_FALSE(off.snapshot.events.allocations);
    CHECK_FALSE(off.snapshot.events.specializations);
    CHECK(has_counting(ProfiledRun{option + (" " + words)}));
  }
}

}  // namespace mda::test
