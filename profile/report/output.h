// Where a report goes, and what every report is asked for.
#pragma once

#include <fmt/core.h>
#include <mda/profile/snapshot/own_code.h>
#include <mda/profile/support/terminal.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mda {

enum class Format : uint8_t { text, json, html, collapsed, pprof, metrics };

struct ReportOptions {
  Format format = Format::text;
  std::vector<std::string> methods = {};  // globs; none means every method
  std::optional<size_t> top = {};
  OwnCode own = {};

  // How many of `size` items to list: `top` if given, else all in JSON and `text_default` elsewhere.
  size_t limit(size_t size, size_t text_default = SIZE_MAX) const;
};

enum class Style : uint8_t { plain, bold, dim, red, yellow, green, cyan };

// A buffer that drains into a sink as it fills. With no sink it keeps everything, for text().
class Output {
 public:
  using Sink = std::function<void(std::string_view)>;
  explicit Output(Sink sink = {}, Terminal terminal = {}) : sink_(std::move(sink)), terminal_(terminal) {}

  // Neither escapes: pass names from a source through printable() first.
  void write(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= drain_size) flush();
  }
  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    vprint(format, fmt::make_format_args(args...));
  }
  // A paragraph, wrapped at the terminal's width, with every line indented. Escapes the text.
  void paragraph(std::string_view text, size_t indent = 0, Style style = Style::plain);

  std::string styled(Style style, std::string_view text) const;  // unchanged where there is no colour
  const Terminal& terminal() const { return terminal_; }
  const std::string& text() const { return buffer_; }
  void flush();  // the owner's last call

 private:
  static constexpr size_t drain_size = 1 << 16;
  void vprint(fmt::string_view format, fmt::format_args args);

  std::string buffer_;
  Sink sink_;
  Terminal terminal_;
};

}  // namespace mda
