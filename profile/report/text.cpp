// Escaping, number formats and table layout.
#include <fmt/core.h>
#include <mda/profile/report/text.h>
#include <mda/profile/report/unicode.h>

#include <algorithm>
#include <cassert>
#include <numeric>

namespace mda {
namespace {

constexpr size_t column_gap = 2, narrowest_column = 12;
constexpr size_t widest_padded_cell = 160;  // else one huge name would pad every row

bool starts_character(char c) { return (c & 0xc0) != 0x80; }

}  // namespace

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

std::string counted(uint64_t count, std::string_view singular, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", grouped(count), plural);
  return fmt::format("{} {}{}", grouped(count), singular, count == 1 ? "" : "s");
}

void Table::add(std::vector<std::string> cells, Style style) {
  assert(cells.size() <= columns_.size());
  cells.resize(columns_.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back({std::move(cells), style});
}

void Table::write(Output& out, size_t indent) const {
  Row titles{{}, Style::dim};
  std::vector<size_t> widths;
  for (const Column& column : columns_) {
    titles.cells.push_back(column.title);
    widths.push_back(display_width(column.title));
  }
  for (const Row& row : rows_)
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], display_width(row.cells[i]));

  size_t total = std::accumulate(widths.begin(), widths.end(), indent + column_gap * widths.size()) - column_gap;
  for (; total > out.terminal().width; --total) {
    size_t* widest = nullptr;
    for (size_t i = 0; i < widths.size(); ++i)
      if (columns_[i].align == left && widths[i] > (widest ? *widest : narrowest_column)) widest = &widths[i];
    if (!widest) break;
    --*widest;
  }

  const auto write_row = [&](const Row& row) {
    std::string line(indent, ' ');
    for (size_t i = 0; i < widths.size(); ++i) {
      const std::string cell = elide_start(row.cells[i], widths[i]);
      const size_t padded = std::min(widths[i], widest_padded_cell);
      const size_t padding = padded - std::min(padded, display_width(cell));
      const size_t before = columns_[i].align == right ? padding : 0;
      line.append(before, ' ').append(cell).append(padding - before + column_gap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out.write(out.styled(row.style, line) + "\n");
  };
  write_row(titles);
  for (const Row& row : rows_) write_row(row);
}

}  // namespace mda
