// Pieces of text reports: safe names, numbers and tables.
#pragma once

#include <mda/profile/report/output.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mda {

// Control characters, direction overrides and bytes that are not UTF-8 become visible escapes, such as \x1b.
std::string printable(std::string_view text);
size_t display_width(std::string_view printable_text);
// Shortens to `width` columns by dropping the start, since a name's end says the most.
std::string elide_start(std::string_view printable_text, size_t width);

std::string grouped(uint64_t count);                 // 1,234,567
std::string grouped(std::optional<uint64_t> count);  // "?" if unknown
std::string percent(uint64_t part, uint64_t whole);  // 12.5%; never 0.0% or 100.0% unless exactly so
std::string counted(uint64_t count, std::string_view singular, std::string_view plural = {});  // 1 call, 2 calls

// Columns as wide as their cells. On a terminal that is too narrow, the widest left-aligned ones are elided.
class Table {
 public:
  enum Align : uint8_t { left, right };
  struct Column {
    std::string title;
    Align align = left;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}
  void add(std::vector<std::string> cells, Style style = Style::plain);  // escapes the cells
  bool empty() const { return rows_.empty(); }
  void write(Output& out, size_t indent = 0) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    Style style;
  };
  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

}  // namespace mda
