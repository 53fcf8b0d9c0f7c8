// Fuzzes what lies behind a snapshot's checksum. Whatever is accepted must survive the reports and a round trip.
#include <mda/profile/report/allocations.h>
#include <mda/profile/report/compilations.h>
#include <mda/profile/report/show.h>
#include <mda/profile/report/specializations.h>
#include <mda/profile/snapshot_file.h>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  mda::Snapshot snapshot;
  try {
    snapshot = mda::decode_snapshot_contents({data, size});
  } catch (const mda::BadInput&) {
    return 0;
  }
  if (mda::decode_snapshot_contents(mda::encode_snapshot_contents(snapshot).bytes) != snapshot) std::abort();

  for (const mda::Format format : {mda::Format::text, mda::Format::json}) {
    mda::Output out{{}, {.width = size % 2 ? 60 : SIZE_MAX}};
    mda::write_summary(out, snapshot, {format});
    mda::write_show(out, snapshot, {format}, {.raw = true, .bytecode = true});
    const mda::EventSections& events = snapshot.events;
    if (events.compiler) mda::write_compilations(out, *events.compiler, {format});
    if (events.allocations) mda::write_allocations(out, *events.allocations, {format});
    if (events.specializations) mda::write_specializations(out, *events.specializations, {format});
    if (out.text().find('\x1b') != std::string::npos) std::abort();
  }
  return 0;
}
