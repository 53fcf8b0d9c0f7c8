// Tables in text reports.
#pragma once

#include <mda/profile/report/output.h>

#include <cstdint>
#include <string>
#include <vector>

namespace mda {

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
