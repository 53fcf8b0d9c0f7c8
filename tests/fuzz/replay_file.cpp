// Fuzzes the reader of replay files, with and without --jdk. Whatever it accepts must be a sound snapshot.
#include <mda/profile/hotspot/hotspot.h>
#include <mda/profile/report/show.h>
#include <mda/profile/support/files.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const std::optional<uint32_t> jdk : {std::optional<uint32_t>{}, {28}}) {
    mda::Snapshot snapshot;
    try {
      snapshot = mda::hotspot::parse_replay(mda::as_text({data, size}), {.libjvm = "", .sysroot = "", .jdk = jdk});
    } catch (const mda::BadInput&) {
      continue;
    }
    snapshot.check();
    mda::Output out;
    mda::write_show(out, snapshot, {}, {.raw = true});
  }
  return 0;
}
