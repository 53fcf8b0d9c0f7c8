// UTF-8 and the JVM's modified UTF-8, in text that may also be any bytes at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace mda {

struct CodePoint {
  std::optional<char32_t> value;  // empty for a byte that starts no character
  size_t size;
};

// `text` must not be empty. The JVM's two-byte NUL and its surrogate pairs are read as the characters they stand for.
CodePoint first_code_point(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);

// Takes either form. As in the JVM, a lone surrogate stays one; a broken sequence becomes U+FFFD.
std::u16string utf16_from_utf8(std::string_view text);

// The modified form spells NUL in two bytes, and each half of a surrogate pair in three.
enum class Utf8Form : uint8_t { standard, modified };
std::string utf8_from_utf16(std::u16string_view text, Utf8Form form = Utf8Form::standard);
std::string utf8_from_latin1(std::span<const uint8_t> text, Utf8Form form = Utf8Form::standard);
// Joins surrogate pairs, and leaves all else as it is.
std::string from_modified_utf8(std::string text);

constexpr std::string_view without_bom(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}
// Of a file that should start with ASCII.
constexpr bool looks_like_utf16(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return true;
  return text.size() >= 4 && (text[0] == 0) != (text[1] == 0) && (text[0] == 0) == (text[2] == 0) &&
         (text[1] == 0) == (text[3] == 0);
}
inline constexpr std::string_view utf16_advice = "it is UTF-16 text: convert it with iconv -f UTF-16 -t UTF-8";

}  // namespace mda
