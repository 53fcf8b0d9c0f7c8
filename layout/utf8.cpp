// UTF-8 decoding that accepts the JVM's variant, which no library decoder does.
#include <mda/layout/utf8.h>

#include <bit>

namespace mda {
namespace {

CodePoint decode_sequence(std::string_view text) {
  constexpr char32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto size = static_cast<size_t>(std::countl_one(lead));
  if (size == 0) return {lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return {std::nullopt, 1};
  char32_t value = lead & (0x7fu >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xc0) != 0x80) return {std::nullopt, 1};
    value = value << 6 | static_cast<char32_t>(next & 0x3f);
  }
  const bool jvm_nul = size == 2 && value == 0;
  if ((value < smallest[size] && !jvm_nul) || value > 0x10ffff) return {std::nullopt, 1};
  return {value, size};
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  const CodePoint first = decode_sequence(text);
  const char32_t high = first.value.value_or(0);
  if (high < 0xd800 || high > 0xdfff) return first;
  const char32_t low = text.size() > 3 ? decode_sequence(text.substr(3)).value.value_or(0) : 0;
  if (high > 0xdbff || low < 0xdc00 || low > 0xdfff) return {std::nullopt, 1};
  return {0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), 6};
}

void append_utf8(std::string& text, char32_t code_point) {
  const int more = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  text += static_cast<char>((more ? 0xff80u >> more : 0) | code_point >> 6 * more);
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code_point >> 6 * i & 0x3f));
}

}  // namespace mda
