// 32-bit FNV-1a of the kind, then of the constant as a class file spells it.
#include <mda/layout/cells.h>
#include <mda/profile/snapshot/constants.h>
#include <mda/profile/support/files.h>

namespace mda {

uint32_t text_digest(PoolTag kind, std::string_view text) {
  if (kind == PoolTag::class_) text = text.substr(0, text.find('/'));  // a hidden class's address varies
  uint32_t digest = 0x811c9dc5;
  const auto add = [&](uint8_t byte) { digest = (digest ^ byte) * 0x01000193; };
  add(static_cast<uint8_t>(kind));
  for (const uint8_t byte : as_bytes(text)) add(byte);
  return digest;
}

uint32_t number_digest(PoolTag kind, uint64_t bits) {
  uint8_t bytes[sizeof bits];
  store_ordered(bytes, bits, std::endian::big);
  const bool is_wide = kind == PoolTag::long_ || kind == PoolTag::double_;
  return text_digest(kind, as_text(bytes).substr(is_wide ? 0 : 4));
}

}  // namespace mda
