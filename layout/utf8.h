// Steps through text that should be UTF-8, or the JVM's variant of it, but may be any bytes.
#pragma once

#include <cstddef>
#include <optional>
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

}  // namespace mda
