// Escaping and number formats.
#include <fmt/core.h>
#include <mda/layout/utf8.h>
#include <mda/profile/support/text.h>
#include <strings.h>
#include <cmath>

#include <algorithm>

namespace mda {
namespace {

bool starts_character(char c) { return (c & 0xc0) != 0x80; }

}  // namespace

bool acts_on_display(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x61c || c == 0x200e || c == 0x200f ||
         (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

std::string printable(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; })) return std::string{text};
  std::string safe;
  while (!text.empty()) {
    const auto [value, size] = first_code_point(text);
    const uint32_t number = value.value_or(static_cast<unsigned char>(text[0]));
    if (value && !acts_on_display(*value))
      append_utf8(safe, *value);
    else
      safe += number <= 0xff ? fmt::format("\\x{:02x}", number) : fmt::format("\\u{:04x}", number);
    text.remove_prefix(size);
  }
  return safe;
}

size_t display_width(std::string_view printable_text) {
  return static_cast<size_t>(std::count_if(printable_text.begin(), printable_text.end(), starts_character));
}

std::string elide_start(std::string_view printable_text, size_t width) {
  if (display_width(printable_text) <= width) return std::string{printable_text};
  const std::string_view dots = std::string_view{"..."}.substr(0, width);
  size_t start = printable_text.size();
  for (size_t kept = dots.size(); kept < width;) kept += starts_character(printable_text[--start]);
  return std::string{dots}.append(printable_text.substr(start));
}

bool equals_in_any_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

std::string grouped(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string grouped(std::optional<uint64_t> count) { return count ? grouped(*count) : "?"; }

std::string percent(uint64_t part, uint64_t whole) {
  if (whole == 0) return "-";
  const double tenths = 1000 * static_cast<double>(part) / static_cast<double>(whole);
  if (part > 0 && tenths < 0.5) return "<0.1%";
  if (part < whole && tenths >= 999.5) return ">99.9%";
  const auto rounded = static_cast<uint64_t>(std::min(tenths, 1e18) + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  return fmt::format("{}.{}%", rounded / 10, rounded % 10);
}

std::string percent(double share) {
  constexpr uint64_t steps = 1'000'000;
  return percent(static_cast<uint64_t>(std::llround(share * steps)), steps);
}

std::string counted(uint64_t count, std::string_view singular, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", grouped(count), plural);
  return fmt::format("{} {}{}", grouped(count), singular, count == 1 ? "" : "s");
}

}  // namespace mda
