// Compiler, allocation and specialization events, and the statistics made from them.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <mda/layout/error.h>
#include <mda/profile/events/allocation_statistics.h>
#include <mda/profile/events/compilation.h>
#include <mda/profile/events/specialization.h>
#include <mda/profile/events/specialization_summary.h>

#include <functional>

namespace {

using namespace mda;
using namespace std::chrono_literals;

struct LogWithManualClock : EventLog {
  using EventLog::EventLog;
  uint64_t now_ns() const override { return ++clock_reads, now; }

  uint64_t now = 0;
  mutable int clock_reads = 0;
};

struct Transcript : AllocationListener {
  void on_enter(const AllocationEvent& event) override {
    note("enter", event);
    if (after_enter) after_enter();
  }
  void on_return_value(const AllocationEvent& event) override { note("return", event); }
  void note(const char* what, const AllocationEvent& event) {
    text += fmt::format("{} {} {} {} {}; ", what, event.language,
                        event.value != nullptr ? static_cast<const char*>(event.value) : "-", event.old_size,
                        event.new_size == SIZE_UNKNOWN ? "?" : std::to_string(event.new_size));
  }

  std::string text;
  std::function<void()> after_enter;
};

struct TwoLanguages {
  AllocationListeners listeners;
  AllocationReporter java{listeners, "java"}, tiny{listeners, "tiny"};
  Transcript first, second;
  const char *a = "a", *b = "b";
};

// A value is a string, and its class is its first letter.
struct Initials : ValueClasses {
  ValueClass class_of(const void* value) const override { return *static_cast<const uint8_t*>(value); }
  std::string name_of(ValueClass initial) const override {
    return {static_cast<char>(toupper(static_cast<int>(initial)))};
  }
};

AllocationSite site_in(const std::string& method, uint32_t bci, const std::string& type) {
  return {{{"pkg.Foo", method, "()V"}, bci, {}}, type};
}

}  // namespace

TEST_CASE("a compilation is written once, and only if it reaches the threshold") {
  LogWithManualClock log{{.threshold = 50ns}};
  for (const uint32_t duration : {49u, 50u}) {
    CompilationEvent event{log};
    log.now = 1000;
    event.begin();
    log.now += duration;
    event.end();
    log.now += 500;
    CHECK(event.should_write() == (duration == 50));
    event.compile_id = duration;
    event.commit();
    event.commit();
  }
  const auto written = log.events().compilations;
  REQUIRE(written.size() == 1);
  CHECK((written[0].compile_id == 50 && written[0].start_ns == 1000 && written[0].duration_ns == 50));
}

TEST_CASE("events that are off read no clock and are never described") {
  LogWithManualClock log{{.compilations = false, .failures = false, .deoptimizations = false}};
  EventProvider off;
  int described = 0;
  for (EventProvider* provider : {static_cast<EventProvider*>(&log), &off}) {
    CompilationEvent event{*provider};
    event.begin();
    event.end();
    CHECK_FALSE(event.should_write());
    event.commit();
    provider->report_failure([&] { return ++described, CompilationFailure{}; });
    provider->report_deoptimization([&] { return ++described, Deoptimization{}; });
  }
  CHECK(described == 0);
  CHECK(log.clock_reads == 0);
}

TEST_CASE("a full log counts what it drops") {
  LogWithManualClock log{{}, 2};
  for (log.now = 1; log.now <= 5; ++log.now) log.report_deoptimization([] { return Deoptimization{}; });
  const CompilerEvents events = log.events();
  REQUIRE(events.deoptimizations.size() == 2);
  CHECK(events.deoptimizations[1].time_ns == 2);
  CHECK(events.dropped == 3);
}

TEST_CASE_FIXTURE(TwoLanguages, "allocations nest, and listeners filter by language") {
  CHECK_FALSE(java.is_active());
  listeners.attach(second, {"tiny"});
  CHECK((tiny.is_active() && !java.is_active()));
  listeners.attach(first);

  auto outer = java.on_enter(nullptr, 0, SIZE_UNKNOWN);
  tiny.on_enter(b, 64, 16).on_return_value(b, 8);
  outer.on_return_value(a, 24);
  CHECK(first.text == "enter java - 0 ?; enter tiny b 64 16; return tiny b 64 8; return java a 0 24; ");
  CHECK(second.text == "enter tiny b 64 16; return tiny b 64 8; ");
}

TEST_CASE_FIXTURE(TwoLanguages, "a listener hears a return only after its own enter") {
  listeners.attach(first);
  SUBCASE("attached in between") {
    auto pending = java.on_enter(nullptr, 0, 8);
    listeners.attach(second);
    pending.on_return_value(a, 8);
    CHECK(second.text.empty());
  }
  SUBCASE("detached by its own callback") {
    listeners.attach(second);
    first.after_enter = [&] { listeners.detach(first); };
    java.on_enter(nullptr, 0, 8).on_return_value(a, 8);
    CHECK(first.text == "enter java - 0 8; ");
    CHECK(second.text == "enter java - 0 8; return java a 0 8; ");
  }
  SUBCASE("a failed allocation does not return") {
    auto outer = java.on_enter(nullptr, 0, 1);
    { const auto failed = java.on_enter(nullptr, 0, 2); }
    outer.on_return_value(a, 1);
    CHECK(first.text == "enter java - 0 1; enter java - 0 2; return java a 0 1; ");
  }
}

TEST_CASE_FIXTURE(TwoLanguages, "a report that breaks the contract is refused") {
  listeners.attach(first);
  CHECK_THROWS_AS((void)java.on_enter(nullptr, 8, 8), UsageError);
  CHECK_THROWS_AS((void)java.on_enter(nullptr, 0, -1), UsageError);
  CHECK_THROWS_AS(java.on_enter(nullptr, 0, 8).on_return_value(nullptr, 8), UsageError);
  CHECK_THROWS_AS(java.on_enter(a, 8, 8).on_return_value(b, 8), UsageError);
  auto outer = java.on_enter(nullptr, 0, 8);
  const auto inner = tiny.on_enter(nullptr, 0, 8);
  CHECK_THROWS_AS(outer.on_return_value(a, 8), UsageError);
}

TEST_CASE_FIXTURE(TwoLanguages, "counts take the corrected size, and never an unknown one") {
  AllocationCounts counts;
  listeners.attach(counts);
  const AllocationSite site = site_in("f", 0, "long[]");
  java.on_enter(nullptr, 0, 16, &site).on_return_value(a, 24);
  java.on_enter(a, 24, 100, &site).on_return_value(a, 100);
  java.on_enter(a, 100, 10, &site).on_return_value(a, 10);
  java.on_enter(nullptr, 0, 8, &site).on_return_value(b, SIZE_UNKNOWN);
  java.on_enter(b, SIZE_UNKNOWN, 8, &site).on_return_value(b, 8);
  CHECK(counts.profile().sites == std::vector<SiteAllocations>{{site, 5, 100, 2}});
}

TEST_CASE("allocation sites are found in bytecode") {
  // new #1; bipush 187; newarray long; anewarray #2; multianewarray #3, 2; return
  std::vector<uint8_t> code{0xbb, 0, 1, 0x10, 0xbb, 0xbc, 11, 0xbd, 0, 2, 0xc5, 0, 3, 2, 0xb1};
  const std::vector<std::string> pool{"", "pkg.A", "int[]", "pkg.B[][]"};
  const auto list = [&] {
    std::string text;
    for (const auto& [site, type] : allocation_sites(
             {"C", "f", "()V"}, code, [&](uint16_t i) { return pool[i]; }, [](uint32_t bci) { return 100 + bci; }))
      text += fmt::format("{} {} {}; ", site.bci, site.line.value_or(0), type);
    return text;
  };
  CHECK(list() == "0 100 pkg.A; 5 105 long[]; 7 107 int[][]; 10 110 pkg.B[][]; ");
  code[6] = 3;
  CHECK_THROWS_AS(list(), BadInput);
}

TEST_CASE("a site's id depends on neither the order of loading nor what ran") {
  const AllocationSite early = site_in("f", 2, "A"), late = site_in("f", 10, "B"), other = site_in("g", 0, "A");
  AllocationCounts one, two;
  for (const auto& site : {early, late, other}) one.declare(site);
  two.counter(site_in("clone", 0, "B")) = {5, 80};
  two.counter(other) = {2, 32};
  two.counter(early) = {4, 64};
  for (const auto& site : {other, late, early}) two.declare(site);

  const AllocationProfile profile = two.profile();
  for (size_t id = 0; id < 3; ++id) CHECK(one.profile().sites[id].where == profile.sites[id].where);
  CHECK(sites_by_count(profile) == std::vector<size_t>{3, 0, 2});
  const auto types = allocations_by_type(profile);
  REQUIRE(types.size() == 2);
  CHECK((types[0].type == "A" && types[0].total.count == 6 && types[0].total.bytes == 96));
  CHECK(total_allocations(profile).bytes == 176);
}

TEST_CASE("a node counts every list of classes exactly") {
  const Initials classes;
  SpecializationStatistics statistics{classes};
  statistics.create_node({"call", {"never"}}, {});
  NodeStatistics& node = statistics.create_node({"call", {"direct", "megamorphic"}}, {});
  for (int round = 0; round < 6; ++round)
    for (const char* value = &"ABCDEF"[round]; *value != 0; ++value)
      node.accept_execute(1, node.resolve_value_class(value));
  node.accept_executions(0, std::array{ValueClass{'A'}, node.resolve_value_class(nullptr)}, 99);
  node.accept_execute(0, 'a', null_value_class);  // another class of the same name
  node.accept_executions(0, {}, 50);
  CHECK_THROWS_AS(node.accept_execute(2, 'A'), UsageError);

  const SpecializationProfile profile = statistics.profile();
  REQUIRE(profile.nodes.size() == 1);
  const std::vector<SpecializedExecutions> expected{{0, {"A", "null"}, 100}, {0, {}, 50},   {1, {"F"}, 6},
                                                    {1, {"E"}, 5},           {1, {"D"}, 4}, {1, {"C"}, 3},
                                                    {1, {"B"}, 2},           {1, {"A"}, 1}};
  CHECK(profile.nodes[0].executions == expected);
}

TEST_CASE("a kind of node is summed up by specialization, types and combination") {
  const SpecializationProfile profile{{{"add", {"int", "string", "unused"}}},
                                      {{0, {}, {}, {{0, {"I", "I"}, 10}}},
                                       {0, {}, {}, {{0, {"I", "I"}, 30}, {1, {"S", "I"}, 4}, {1, {"S", "S"}, 6}}},
                                       {0, {}, {}, {{0, {"I", "I"}, 50}}}}};
  const auto figures = [](const ExecutionSpread& spread) {
    return std::vector<uint64_t>{spread.instances, spread.executions, spread.min, spread.max, spread.busiest};
  };
  const auto kinds = summarize(profile);
  REQUIRE(kinds.size() == 1);
  const NodeKindSummary& add = kinds[0];
  CHECK(figures(add.spread) == std::vector<uint64_t>{3, 100, 10, 50, 2});
  CHECK(add.specializations[0].spread.average() == 30);
  CHECK(figures(add.specializations[1].spread) == std::vector<uint64_t>{1, 10, 10, 10, 1});
  CHECK(add.specializations[1].types[0].names == std::vector<std::string>{"S", "S"});
  CHECK(add.specializations[2].spread.instances == 0);
  REQUIRE(add.combinations.size() == 2);
  CHECK(figures(add.combinations[0].spread) == std::vector<uint64_t>{2, 60, 10, 50, 2});
  CHECK(add.combinations[1].names == std::vector<std::string>{"int", "string"});
}
