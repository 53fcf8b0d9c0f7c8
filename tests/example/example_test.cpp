// Runs the manual's example interpreter, reads its snapshot with mdadump, and holds the manual to the example.
#include <doctest/doctest.h>
#include <mda/tests/support/support.h>

#include <nlohmann/json.hpp>
#include <sstream>

namespace {

using namespace mda::test;

struct Trail {
  uint64_t odd = 0, even = 0, longest = 0;
};

Trail collatz_trails(int64_t last) {
  Trail sum;
  for (int64_t n = 1; n <= last; ++n) {
    uint64_t length = 0;
    for (int64_t x = n; x != 1; x = x % 2 != 0 ? 3 * x + 1 : x / 2, ++length) ++(x % 2 != 0 ? sum.odd : sum.even);
    sum.longest = std::max(sum.longest, length);
  }
  return sum;
}

std::string without_indentation(const std::string& text) {
  std::istringstream lines{text};
  std::string result;
  for (std::string line; std::getline(lines >> std::ws, line);) result += line + '\n';
  return result;
}

}  // namespace

TEST_CASE("the example interpreter tiers up, deoptimizes, and leaves a snapshot that mdadump reads") {
  const TempDir folder;
  const std::string file = folder / "tiny.mda";
  std::vector<std::string> command = mdadump_command({file});  // keeps the emulator of a cross build
  command[command.size() - 2] = program_path("tiny");
  const RunResult tiny = run(command);
  REQUIRE_MESSAGE(tiny.status == 0, tiny.err);
  const Trail all = collatz_trails(2000);
  CHECK(tiny.out == std::to_string(2 * (all.odd + all.even)) + " steps\n");
  const auto report = [&](const std::string& name) {
    const RunResult result = mdadump({name, file, "--format", "json"});
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return nlohmann::json::parse(result.out);
  };

  // The policy is asked every 1,024 calls, and agrees at once. So 1 to 1,023 run profiled; then -1 from its trap on,
  // and -2 to -1,024.
  const Trail first = collatz_trails(1023), second = collatz_trails(1024);
  const auto method = report("show")["methods"][0];
  CHECK(method["level"] == 4);
  CHECK(method["invocations"] == 2048);
  CHECK(method["compiled_ir_size"] == 11);
  CHECK(method["deopts"] == nlohmann::json{{"unstable_if", 1}});
  CHECK(method["records"][0]["taken"] == 1024);
  CHECK(method["records"][0]["not_taken"] == 1023);
  CHECK(method["records"][2]["taken"] == first.odd + second.odd);
  CHECK(method["records"][2]["not_taken"] == first.even + second.even);

  const auto events = report("compilations");
  CHECK(events["compilations"].size() == 2);
  REQUIRE(events["deoptimizations"].size() == 1);
  CHECK(events["deoptimizations"][0]["bci"] == 0);
  CHECK(events["deoptimizations"][0]["compile_id"] == 1);

  const auto forbidden = report("explain")["methods"][0]["forbidden"];
  REQUIRE(forbidden.size() == 1);
  CHECK(forbidden[0]["reason"] == "unstable_if");
  CHECK(forbidden[0]["bci"] == 0);

  REQUIRE((all.longest > 128 && all.longest <= 256));  // so the trail grows to 4, 8, ... 256 values
  const auto site = report("allocations")["sites"][0];
  CHECK(site["count"] == 7);
  CHECK(site["bytes"] == 256 * 8);
}

TEST_CASE("the minimal program tiers up at the first notification past Tier4InvocationThreshold") {
  std::vector<std::string> command = mdadump_command({});
  command.back() = program_path("minimal");
  CHECK(run(command).out == "optimize after 5120 calls; taken 0.25\n");
}

TEST_CASE("each C++ block of the manual is compiled, or is an excerpt of the example") {
  const std::string manual = contents_of(source_path("docs/library.md"));
  const std::string example = without_indentation(contents_of(source_path("docs/example/tiny.cpp")) +
                                                  contents_of(source_path("docs/example/minimal.cpp")));
  const std::string_view opening = "```cpp\n";
  size_t excerpts = 0;
  for (size_t at = 0; (at = manual.find(opening, at)) != std::string::npos;) {
    at += opening.size();
    const std::string block = manual.substr(at, manual.find("```", at) - at);
    CAPTURE(block);
    CHECK_FALSE(contains(block, "`"));  // which would hide the block from options.cmake
    if (block.starts_with("#include") && !contains(block, "int main")) continue;
    CHECK(contains(example, without_indentation(block)));
    ++excerpts;
  }
  CHECK(excerpts > 0);
}
