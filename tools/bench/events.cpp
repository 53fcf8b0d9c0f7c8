// Times the tiering and event libraries: the cost of one call, and each report at two sizes.
#include <fmt/core.h>
#include <mda/layout/builder.h>
#include <mda/profile/events/harpoon.h>
#include <mda/profile/events/jfr.h>
#include <mda/profile/events/specialization.h>
#include <mda/profile/report/allocations.h>
#include <mda/profile/report/compilations.h>
#include <mda/profile/report/explain.h>
#include <mda/profile/report/specializations.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/tiering/policies.h>
#include <mda/tools/bench/cpu_time.h>

#include <algorithm>
#include <functional>

namespace {

using namespace mda;

struct NumberedClasses : ValueClasses {
  ValueClass class_of(const void*) const override { return 1; }
  std::string name_of(ValueClass number) const override { return fmt::format("pkg.Class{}", number); }
};

// Each method has 20 branches, a compilation, an allocation site and a call node that saw four classes.
Snapshot snapshot_of(uint32_t methods) {
  Snapshot snapshot;
  snapshot.layout = hotspot17_layout();
  std::vector<RecordSite> branches;
  branches.reserve(20);
  for (uint32_t bci = 0; bci < 20; ++bci) branches.push_back({bci, Kind::branch});
  MdoBuilder builder{snapshot.layout};
  builder.plan(branches);
  const NumberedClasses classes;
  SpecializationStatistics statistics{classes};
  CompilerEvents& compiler = snapshot.events.compiler.emplace();
  AllocationProfile& allocations = snapshot.events.allocations.emplace();
  for (uint32_t i = 0; i < methods; ++i) {
    const MethodRef name{classes.name_of(i / 10), fmt::format("method{}", i), "(I)V"};
    Method& method = snapshot.methods.emplace_back();
    method.class_name = name.class_name;
    method.name = name.name;
    method.mdo = builder.build();
    method.level = tiering::profiled;
    compiler.compilations.push_back({i, name, "baseline", 3, true, {}, 400, 0, i * uint64_t{1000}, i % 977});
    allocations.sites.push_back({{{name, 4, 10}, classes.name_of(i % 500)}, i % 1009, i % 1009 * 16});
    NodeStatistics& node = statistics.create_node({"call", {"monomorphic", "megamorphic"}}, {name, 8, 11});
    for (uint32_t k = 0; k < 4; ++k) node.accept_execute(k % 2, 1 + (i + k) % 500);
  }
  snapshot.events.specializations = statistics.profile();
  return snapshot;
}

void time_calls() {
  constexpr uint32_t calls = 1'000'000;
  const auto row = [](std::string_view name, auto call) {
    const double ms = best_cpu_ms(3, [&] {
      for (uint32_t i = 0; i < calls; ++i) call(i);
    });
    fmt::print("| {} | {:.1f} |\n", name, ms * 1e6 / calls);
  };
  fmt::print("| Call | ns |\n| --- | ---: |\n");
  const Snapshot snapshot = snapshot_of(1);
  const MethodData mdo = snapshot.data(snapshot.methods[0]);
  for (const std::string& name : tiering::policy_names()) {
    const auto policy = tiering::make_policy(name);
    for (const uint32_t queued : {0u, 4u}) {
      row(fmt::format("`decide`, {}{}", name, queued == 0 ? "" : ", with compilations queued"), [&](uint32_t) {
        policy->decide({.profile = &mdo, .level = tiering::profiled, .optimizer_queue = {queued}},
                       tiering::Trigger::call);
      });
    }
  }
  const NumberedClasses classes;
  SpecializationStatistics statistics{classes};
  for (const uint32_t lists : {1u, 6u, 1000u}) {
    NodeStatistics& node = statistics.create_node({"call", {"any"}}, {});
    row(fmt::format("`accept_execute`, cycling through lists of classes: {}", lists),
        [&](uint32_t i) { node.accept_execute(0, 64 + i % lists * 64, 64); });
  }
}

void time_reports() {
  const Snapshot small = snapshot_of(5000), large = snapshot_of(50000);
  const auto row = [&](std::string_view name, auto work) {
    const auto time = [&](const Snapshot& snapshot) {
      Output out{[](std::string_view) {}};
      return best_cpu_ms(3, [&] { work(out, snapshot); });
    };
    fmt::print("| {} | {:.1f} | {:.1f} |\n", name, time(small), time(large));
  };
  // NOLINTBEGIN(bugprone-unchecked-optional-access): snapshot_of fills every section
  fmt::print("\n| Work | 5,000 methods, ms | 50,000 methods, ms |\n| --- | ---: | ---: |\n");
  const ReportOptions json{.format = Format::json};
  row("explain, JSON", [&](Output& out, const Snapshot& s) { write_explain(out, s, tiering::HotSpotPolicy{}, json); });
  row("compilations, text", [](Output& out, const Snapshot& s) { write_compilations(out, *s.events.compiler); });
  row("allocations --all, text",
      [](Output& out, const Snapshot& s) { write_allocations(out, *s.events.allocations, {}, {.all = true}); });
  row("specializations, JSON",
      [&](Output& out, const Snapshot& s) { write_specializations(out, *s.events.specializations, json); });
  row("JFR recording", [](Output&, const Snapshot& s) { encode_jfr(*s.events.compiler); });
  row("Harpoon files, written and parsed", [](Output&, const Snapshot& s) {
    const auto numbering = harpoon::parse_numbering(harpoon::format_numbering(*s.events.allocations));
    harpoon::parse_results(harpoon::format_results(*s.events.allocations), numbering);
  });
  row("Snapshot with events, written and read",
      [](Output&, const Snapshot& s) { decode_snapshot(encode_snapshot(s)); });
  // NOLINTEND(bugprone-unchecked-optional-access)
}

}  // namespace

int main() {
  time_calls();
  time_reports();
}
