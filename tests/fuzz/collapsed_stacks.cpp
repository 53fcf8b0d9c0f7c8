// Fuzzes the reader of collapsed stacks. Whatever it accepts must print in every format.
#include <mda/profile/hotspot/sampling/collapsed_stacks.h>
#include <mda/profile/report/time.h>
#include <mda/profile/support/files.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  mda::Snapshot snapshot;
  try {
    snapshot.samples = mda::hotspot::parse_collapsed_stacks(mda::as_text({data, size}), snapshot);
  } catch (const mda::BadInput&) {
    return 0;
  }
  for (const mda::Format format : {mda::Format::text, mda::Format::json, mda::Format::collapsed, mda::Format::pprof}) {
    mda::Output out;
    mda::write_time(out, snapshot, {.format = format});
  }
  return 0;
}
