// Buffers, wraps and colours report text.
#include <fmt/format.h>
#include <mda/profile/report/output.h>
#include <mda/profile/support/text.h>

#include <algorithm>

namespace mda {

size_t ReportOptions::limit(size_t size, size_t text_default) const {
  return std::min(size, top.value_or(format == Format::json ? SIZE_MAX : text_default));
}

void Output::vprint(fmt::string_view format, fmt::format_args args) {
  fmt::memory_buffer text;
  fmt::vformat_to(fmt::appender{text}, format, args);
  write({text.data(), text.size()});
}

void Output::paragraph(std::string_view text, size_t indent, Style style) {
  const std::string safe = printable(text);
  const size_t room = std::max<size_t>(terminal_.width - std::min(indent, terminal_.width), 20);
  for (std::string_view rest = safe; !rest.empty();) {
    // A word longer than the line stays whole, so that a name can be copied.
    size_t end = rest.size() <= room ? rest.npos : rest.rfind(' ', room);
    if (end == rest.npos && rest.size() > room) end = rest.find(' ', room);
    buffer_.append(indent, ' ').append(styled(style, rest.substr(0, end)));
    write("\n");
    rest.remove_prefix(end == rest.npos ? rest.size() : end + 1);
  }
}

std::string Output::styled(Style style, std::string_view text) const {
  static constexpr int codes[] = {0, 1, 2, 31, 33, 32, 36};  // in Style's order
  if (!terminal_.colour || style == Style::plain) return std::string{text};
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<size_t>(style)], text);
}

void Output::flush() {
  if (!sink_) return;
  sink_(buffer_);
  buffer_.clear();
}

}  // namespace mda
