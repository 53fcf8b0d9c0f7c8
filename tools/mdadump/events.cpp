// mdadump compilations, allocations and specializations: the reports of a snapshot's event sections.
#include <mda/profile/events/harpoon.h>
#include <mda/profile/events/jfr.h>
#include <mda/profile/report/allocations.h>
#include <mda/profile/report/compilations.h>
#include <mda/profile/report/specializations.h>
#include <mda/tools/mdadump/page.h>
#include <unistd.h>

namespace mda::dump {
namespace {

template <class Section>
const Section& recorded(const Invocation& call, const std::optional<Section>& section, std::string_view what,
                        std::string_view switches) {
  if (!section)
    throw Error(fmt::format("{} holds no {}; `mdarun {} FILE.mda` records them", call.sources[0], what, switches));
  return *section;
}

int run_compilations(const Invocation& call) {
  const Snapshot snapshot = call.open();
  const auto& events = recorded(call, snapshot.events.compiler, "compilation events", "--profile");
  if (const auto path = call.value("--jfr")) write_jfr(events, *path);
  write_page_or(call, snapshot, PageTab::timeline, [&](Output& out) { write_compilations(out, events, call.report); });
  return 0;
}

// A Harpoon results file has no mark of its own, so it is known by its numbering.
Snapshot open_allocations(const Invocation& call) {
  const std::string numbering = call.value("--numbering").value_or(harpoon::numbering_path(call.sources[0]));
  if (!call.has("--numbering") && access(numbering.c_str(), F_OK) != 0) return call.open();
  auto form = harpoon::Form::detect;
  if (const auto name = call.value("--form"))
    form = name == "counts-only" ? harpoon::Form::counts_only : harpoon::Form::counts_and_bytes;
  Snapshot snapshot;
  snapshot.vm.name = "Harpoon results";
  snapshot.events.allocations = harpoon::read_files(call.sources[0], numbering, form);
  return snapshot;
}

int run_allocations(const Invocation& call) {
  const Snapshot snapshot = open_allocations(call);
  const auto& profile = recorded(call, snapshot.events.allocations, "allocation counts", "--allocations --profile");
  if (const auto path = call.value("--harpoon")) harpoon::write_files(profile, *path);
  write_page_or(call, snapshot, PageTab::allocations,
                [&](Output& out) { write_allocations(out, profile, call.report, {.all = call.has("--all")}); });
  return 0;
}

int run_specializations(const Invocation& call) {
  const Snapshot snapshot = call.open();
  const auto& profile =
      recorded(call, snapshot.events.specializations, "specialization counts", "--specializations --profile");
  write_page_or(call, snapshot, PageTab::specializations,
                [&](Output& out) { write_specializations(out, profile, call.report); });
  return 0;
}

const Registration compilations_command{with_page({
    .name = "compilations",
    .summary = "List compilations, failures and deoptimizations in order of time",
    .example = "mdadump compilations app.mda --method 'pkg.Parser::*'",
    .options = {{"--jfr", "FILE", "Also write all the events as a JFR recording"}},
    .run = run_compilations,
})};

const Registration allocations_command{with_page({
    .name = "allocations",
    .summary = "List who allocates what, by falling count",
    .example = "mdadump allocations app.mda --all",
    .options = {{"--all", "", "Also list the sites with under 1% of all objects"},
                {"--harpoon", "FILE", "Also write a Harpoon results file, and FILE.numbering"},
                {"--numbering", "FILE",
                 "Read SOURCE as Harpoon results with this numbering (default: SOURCE.numbering)"},
                {"--form",
                 "FORM",
                 "The form of Harpoon results, where their length does not tell",
                 {"counts-and-bytes", "counts-only"}}},
    .run = run_allocations,
})};

const Registration specializations_command{with_page({
    .name = "specializations",
    .summary = "List every class that each call and type check saw",
    .example = "mdadump specializations app.mda --method 'pkg.Shapes::area'",
    .run = run_specializations,
})};

}  // namespace
}  // namespace mda::dump
