// Fuzzes what lies behind a snapshot's checksum. Whatever is accepted must survive every report and a round trip.
#include <mda/profile/analysis/explanation.h>
#include <mda/profile/analysis/merge.h>
#include <mda/profile/report/allocations.h>
#include <mda/profile/report/code.h>
#include <mda/profile/report/compilations.h>
#include <mda/profile/report/diff.h>
#include <mda/profile/report/explain.h>
#include <mda/profile/report/findings.h>
#include <mda/profile/report/page.h>
#include <mda/profile/report/show.h>
#include <mda/profile/report/specializations.h>
#include <mda/profile/snapshot_file.h>

#include <cstdlib>

namespace {

using namespace mda;

void write_reports(Output& out, const Snapshot& snapshot, const Snapshot& merged) {
  const analysis::Findings findings =
      analysis::find_problems(snapshot, {.min_count = 1, .all = true, .branches = true});
  write_page(out, snapshot, findings);
  for (const Format format : {Format::text, Format::json}) {
    write_summary(out, snapshot, {format});
    write_show(out, snapshot, {format}, {.raw = true, .bytecode = true});
    write_code(out, snapshot, {format}, {.traps = true});
    write_findings(out, snapshot, findings, {format});
    write_diff(out, analysis::diff(snapshot, merged), {format});
    write_explain(out, snapshot, *policy_of(snapshot), {format});
    const EventSections& events = snapshot.events;
    if (const auto known = known_compiler_events(snapshot)) write_compilations(out, *known, {format});
    if (events.allocations) write_allocations(out, *events.allocations, {format});
    if (events.specializations) write_specializations(out, *events.specializations, {format});
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Snapshot snapshot;
  try {
    snapshot = decode_snapshot_contents({data, size});
  } catch (const BadInput&) {
    return 0;
  }
  if (decode_snapshot_contents(encode_snapshot_contents(snapshot)) != snapshot) std::abort();

  Output out{{}, {.width = size % 2 ? 60 : SIZE_MAX}};
  try {
    analysis::Merger merger;
    merger.add(snapshot);
    merger.add(snapshot, 0.5);
    write_reports(out, snapshot, merger.result());
  } catch (const Error&) {  // a report may refuse what it cannot judge
  }
  if (out.text().find('\x1b') != std::string::npos) std::abort();
  return 0;
}
