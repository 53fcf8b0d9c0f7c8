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

// The library takes longer to set out than one byte does.
uint32_t add_to_crc32(uint32_t sum, uint8_t byte) {
  static constexpr auto remainders = [] {
    constexpr uint32_t polynomial = 0xedb88320;
    std::array<uint32_t, 256> table{};
    for (uint32_t i = 0; i < table.size(); ++i) {
      table[i] = i;
      for (int bit = 0; bit < 8; ++bit) table[i] = table[i] >> 1 ^ (table[i] & 1) * polynomial;
    }
    return table;
  }();
  return ~(remainders[static_cast<uint8_t>(~sum ^ byte)] ^ ~sum >> 8);
}

uint32_t add_to_adler32(uint32_t sums, uint8_t byte) {
  constexpr uint32_t modulus = 65521;
  const uint32_t low = ((sums & UINT16_MAX) + byte) % modulus;
  return ((sums >> 16) + low) % modulus << 16 | low;
}

template <auto function>
void add_zip_checksum(Natives& natives, std::string_view for_array, std::string_view for_memory) {
  static constexpr auto over = [](uint32_t sum, const uint8_t* bytes, int32_t count) {
    return count > 0 ? (isal().*function)(sum, bytes, static_cast<uint64_t>(count)) : sum;
  };
  natives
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
  natives.in("java/util/zip/CRC32").leaf("update(II)", [](uint32_t sum, uint8_t byte) {
    return add_to_crc32(sum, byte);
  });
  natives.in("java/util/zip/Adler32").leaf("update(II)", [](uint32_t sums, uint8_t byte) {
    return add_to_adler32(sums, byte);
  });
  natives.in("java/util/zip/CRC32C")
      .add("updateBytes", [](uint32_t sum, Array* bytes, int32_t from,
                             int32_t end) { return update_crc32c(sum, bytes->data<uint8_t>(), from, end); })
      .add("updateDirectByteBuffer", [](uint32_t sum, uint8_t* bytes, int32_t from, int32_t end) {
        return update_crc32c(sum, bytes, from, end);
      });
}

}  // namespace mda::jit
