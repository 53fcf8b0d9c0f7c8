// Fuzzes the reader of AOT caches. seeds/aot_cache.sh makes the cache.
#include <mda/profile/hotspot/file.h>
#include <mda/profile/hotspot/hotspot.h>
#include <mda/tests/fuzz/changed_memory.h>

namespace {

// The header is a few words among a million, so the start of each input also changes some of it.
class ChangedHeader final : public mda::hotspot::Memory {
 public:
  bool read(mda::hotspot::Address address, std::span<uint8_t> out) const override {
    if (!file_.read(address, out)) return false;
    for (size_t i = 0; address == 0 && i + 3 <= changes.size(); i += 3)
      out[mda::load_ordered<uint16_t>(&changes[i], std::endian::little) % out.size()] ^= changes[i + 2];
    return true;
  }

  std::span<const uint8_t> changes;

 private:
  mda::hotspot::FileMemory file_{"build-fuzz/corpus/aot_cache.aot"};
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static ChangedHeader file;
  static mda::test::ChangedMemory changed{file, mda::hotspot::parse_aot_cache};
  const std::span input{data, size};
  file.changes = input.first(size % 8);
  changed.read_with(input.subspan(size % 8));
  return 0;
}
