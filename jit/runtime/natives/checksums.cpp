// CRC32, CRC32C and Adler32 from ISA-L, which is opened on first use.
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <mda/jit/classfile/shared_library.h>
#include <mda/jit/runtime/natives/routines.h>

namespace mda::jit {
namespace {

struct Isal {
  const SharedLibrary library{MDA_LIBISAL};
  MDA_IMPORT(library, crc32_gzip_refl);
  MDA_IMPORT(library, crc32_iscsi);
  MDA_IMPORT(library, isal_adler32);
};
constexpr auto isal = imported<Isal>;

template <auto function>
void add_zip_checksum(Natives& natives, std::string_view for_array, std::string_view for_memory) {
  static constexpr auto over = [](uint32_t sum, const uint8_t* bytes, int32_t count) {
    return count > 0 ? (isal().*function)(sum, bytes, static_cast<uint64_t>(count)) : sum;
  };
  natives.add("update(II)", [](uint32_t sum, uint8_t byte) { return over(sum, &byte, 1); })
      .add(for_array, [](uint32_t sum, Array* bytes, int32_t from,
                         int32_t count) { return over(sum, bytes->data<uint8_t>() + from, count); })
      .add(for_memory,
           [](uint32_t sum, uint8_t* bytes, int32_t from, int32_t count) { return over(sum, bytes + from, count); });
}

uint32_t update_crc32c(uint32_t sum, uint8_t* bytes, int32_t from, int32_t end) {
  return from < end ? isal().crc32_iscsi(bytes + from, end - from, sum) : sum;
}

}  // namespace

void add_checksum_natives(Natives& natives) {
  add_zip_checksum<&Isal::crc32_gzip_refl>(natives.in("java/util/zip/CRC32"), "updateBytes0", "updateByteBuffer0");
  add_zip_checksum<&Isal::isal_adler32>(natives.in("java/util/zip/Adler32"), "updateBytes", "updateByteBuffer");
  natives.in("java/util/zip/CRC32C")
      .add("updateBytes", [](uint32_t sum, Array* bytes, int32_t from,
                             int32_t end) { return update_crc32c(sum, bytes->data<uint8_t>(), from, end); })
      .add("updateDirectByteBuffer", [](uint32_t sum, uint8_t* bytes, int32_t from, int32_t end) {
        return update_crc32c(sum, bytes, from, end);
      });
}

}  // namespace mda::jit
