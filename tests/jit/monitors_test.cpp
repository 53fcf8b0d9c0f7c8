// Monitors that hot code leaves out. tests/programs/SkippedMonitors.java holds their behaviour to HotSpot's.
#include <fmt/core.h>
#include <mda/tests/jit/profiled_run.h>

namespace mda::test {
namespace {

std::string last_hot_listing(std::string_view method) {
  constexpr int64_t rounds = 100'000;
  const ProfiledRun run{fmt::format("--tier baseline --print-ir Locking::{} Locking", method)};
  CHECK(run.result.out == fmt::format("{}\n", rounds * (rounds - 1) + rounds / 4 * (1 + 2 + 3)));
  const size_t start = run.result.err.rfind("[hot]");
  REQUIRE(start != std::string::npos);
  return run.result.err.substr(start, run.result.err.find("\n\n", start) - start);
}

}  // namespace

TEST_CASE("an object that is locked by its maker alone is not even allocated") {
  CHECK_FALSE(contains(last_hot_listing("local"), "new_object"));
  CHECK_FALSE(contains(last_hot_listing("localBlock"), "new_object"));
  CHECK(contains(last_hot_listing("shared"), "(constraint)"));  // it is locked, while there is one thread
}

TEST_CASE("counting code counts the constructors of a dropped exception without calling them") {
  const std::string listing = last_hot_listing("dropsException");
  CHECK_FALSE(contains(listing, "new_object"));
  CHECK_FALSE(contains(listing, " call "));
}

}  // namespace mda::test
