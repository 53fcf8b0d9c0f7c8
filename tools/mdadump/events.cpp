// mdadump compilations, allocations and specializations: the reports of a snapshot's event sections.
#include <mda/profile/events/harpoon.h>
#include <mda/profile/events/jfr.h>
#include <mda/profile/report/allocations.h>
#include <mda/profile/report/compilations.h>
#include <mda/profile/report/specializations.h>
#include <mda/profile/snapshot/code_index.h>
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

// A Harpoon results file has no mark of its own, so it is known by its numbering.
Snapshot open_allocations(const Invocation& call) {
  const std::string numbering = call.allocations.numbering.value_or(harpoon::numbering_path(call.sources[0]));
  if (!call.allocations.numbering && access(numbering.c_str(), F_OK) != 0) return call.open();
  auto form = harpoon::Form::detect;
  if (const auto& name = call.allocations.form)
    form = name == "counts-only" ? harpoon::Form::counts_only : harpoon::Form::counts_and_bytes;
  Snapshot snapshot;
  snapshot.vm.name = "Harpoon results";
  snapshot.events.allocations = harpoon::read_files(call.sources[0], numbering, form);
  return snapshot;
}

}  // namespace

int run_compilations(const Invocation& call) {
  const Snapshot snapshot = call.open();
  const std::optional<CompilerEvents> known = known_compiler_events(snapshot);
  const auto& events = recorded(call, known, "compilation events", "--profile");
  if (const auto& path = call.compilations.jfr) write_jfr(events, *path);
  write_page_or(call, snapshot, PageTab::timeline, [&](Output& out) { write_compilations(out, events, call.report); });
  return 0;
}

int run_allocations(const Invocation& call) {
  const Snapshot snapshot = open_allocations(call);
  const auto& profile = recorded(call, snapshot.events.allocations, "allocation counts", "--allocations --profile");
  if (const auto& path = call.allocations.harpoon) harpoon::write_files(profile, *path);
  write_page_or(call, snapshot, PageTab::allocations,
                [&](Output& out) { write_allocations(out, profile, call.report, {.all = call.allocations.all}); });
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

}  // namespace mda::dump
