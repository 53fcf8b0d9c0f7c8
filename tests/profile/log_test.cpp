// The log, as an embedder sees it.
#include <doctest/doctest.h>
#include <mda/layout/error.h>
#include <mda/profile/support/log.h>
#include <spdlog/sinks/ostream_sink.h>

#include <sstream>

using namespace mda;

TEST_CASE("an embedder's sink gets the topics that it asked for, and the others evaluate nothing") {
  std::ostringstream lines;
  const auto sink = std::make_shared<spdlog::sinks::ostream_sink_mt>(lines);
  sink->set_pattern("%n: %v");
  logging::to_sink(sink, {{"inline"}});
  int evaluated = 0;
  MDA_LOG(inline_, "{} of {}", ++evaluated, "a\x1b{}");
  MDA_LOG(gc, "{}", ++evaluated);
  CHECK_THROWS_AS(logging::to_sink(sink, {{"cg"}}), UsageError);
  logging::to_sink(sink, {});
  MDA_LOG(inline_, "{}", ++evaluated);
  CHECK(lines.str() == "inline: 1 of a\\x1b{}\n");
  CHECK(evaluated == 1);
}
