// Names and numbers, made safe and easy for people to read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mda {

// Controls, and characters that break or reorder a line.
bool acts_on_display(char32_t code_point);
// Control characters, direction overrides and bytes that are not UTF-8 become visible escapes, such as \x1b.
std::string printable(std::string_view text);
size_t display_width(std::string_view printable_text);
// Shortens to `width` columns by dropping the start, since a name's end says the most.
std::string elide_start(std::string_view printable_text, size_t width);

bool equals_in_any_case(std::string_view a, std::string_view b);  // of ASCII letters

std::string grouped(uint64_t count);                 // 1,234,567
std::string grouped(std::optional<uint64_t> count);  // "?" if unknown
std::string percent(uint64_t part, uint64_t whole);  // 12.5%; never 0.0% or 100.0% unless exactly so
std::string percent(double share);                   // from 0 to 1
std::string counted(uint64_t count, std::string_view singular, std::string_view plural = {});  // 1 call, 2 calls

}  // namespace mda
