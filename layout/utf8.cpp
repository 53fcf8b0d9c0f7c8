// Conversions that accept the JVM's variant of UTF-8, which no library decoder does.
#include <mda/layout/utf8.h>

#include <bit>

namespace mda {
namespace {

constexpr char32_t high_surrogate = 0xd800, low_surrogate = 0xdc00, first_supplementary = 0x10000;
constexpr char32_t last_code_point = 0x10ffff, replacement_character = 0xfffd;

constexpr bool is_half(char32_t unit, char32_t half) { return (unit & ~0x3ffu) == half; }
constexpr char32_t joined_halves(char32_t high, char32_t low) {
  return first_supplementary + ((high & 0x3ff) << 10 | (low & 0x3ff));
}
constexpr size_t shortest_size(char32_t value) {
  return value < 0x80 ? 1 : value < 0x800 ? 2 : value < first_supplementary ? 3 : 4;
}

// A lead byte and its continuations. Surrogates and forms that are longer than they need be pass.
CodePoint decode_sequence(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto wanted = static_cast<size_t>(std::countl_one(lead));
  if (wanted == 0) return {lead, 1};
  if (wanted == 1 || wanted > 4) return {std::nullopt, 1};
  char32_t value = lead & (0x7fu >> wanted);
  size_t size = 1;
  for (; size < wanted && size < text.size() && (text[size] & 0xc0) == 0x80; ++size)
    value = value << 6 | static_cast<char32_t>(text[size] & 0x3f);
  if (size < wanted || value > last_code_point) return {std::nullopt, size};
  return {value, size};
}

template <class Units>
std::string encode_units(Units units, Utf8Form form) {
  std::string text;
  text.reserve(units.size());
  for (size_t i = 0; i < units.size(); ++i) {
    const char32_t unit = units[i], next = i + 1 < units.size() ? units[i + 1] : 0;
    if (form == Utf8Form::modified && unit == 0) {
      text += "\xc0\x80";
    } else if (form == Utf8Form::standard && is_half(unit, high_surrogate) && is_half(next, low_surrogate)) {
      append_utf8(text, joined_halves(unit, next));
      ++i;
    } else {
      append_utf8(text, unit);
    }
  }
  return text;
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  constexpr CodePoint none{std::nullopt, 1};
  const auto [value, size] = decode_sequence(text);
  if (!value || is_half(*value, low_surrogate)) return none;
  if (size != shortest_size(*value) && !text.starts_with("\xc0\x80")) return none;
  if (!is_half(*value, high_surrogate)) return {value, size};
  const CodePoint low = text.size() > size ? decode_sequence(text.substr(size)) : none;
  if (low.size != size || !is_half(low.value.value_or(0), low_surrogate)) return none;
  return {joined_halves(*value, low.value.value_or(0)), 2 * size};
}

void append_utf8(std::string& text, char32_t code_point) {
  const int more = static_cast<int>(shortest_size(code_point)) - 1;
  text += static_cast<char>((more ? 0xff80u >> more : 0) | code_point >> 6 * more);
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code_point >> 6 * i & 0x3f));
}

std::u16string utf16_from_utf8(std::string_view text) {
  std::u16string units;
  units.reserve(text.size());
  while (!text.empty()) {
    const auto [value, size] = decode_sequence(text);
    char32_t unit = value.value_or(replacement_character);
    if (unit >= first_supplementary) {
      units += static_cast<char16_t>(high_surrogate | (unit - first_supplementary) >> 10);
      unit = low_surrogate | (unit & 0x3ff);
    }
    units += static_cast<char16_t>(unit);
    text.remove_prefix(size);
  }
  return units;
}

std::string utf8_from_utf16(std::u16string_view text, Utf8Form form) { return encode_units(text, form); }
std::string utf8_from_latin1(std::span<const uint8_t> text, Utf8Form form) { return encode_units(text, form); }

std::string from_modified_utf8(std::string text) {
  constexpr char surrogate_lead = '\xed';
  if (text.find(surrogate_lead) == std::string::npos) return text;
  std::string joined;
  for (std::string_view rest = text; !rest.empty();) {
    const auto [value, size] = rest[0] == surrogate_lead ? first_code_point(rest) : CodePoint{std::nullopt, 1};
    if (value)
      append_utf8(joined, *value);
    else
      joined += rest[0];
    rest.remove_prefix(size);
  }
  return joined;
}

}  // namespace mda
