// Fits a table to its cells and to the terminal.
#include <mda/profile/report/table.h>
#include <mda/profile/support/text.h>

#include <algorithm>
#include <cassert>
#include <numeric>

namespace mda {
namespace {

constexpr size_t column_gap = 2, narrowest_column = 12;
constexpr size_t widest_padded_cell = 160;  // else one huge name would pad every row

}  // namespace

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
