// Draws and erases the progress line.
#include <fmt/core.h>
#include <mda/profile/support/progress.h>
#include <mda/profile/support/terminal.h>
#include <unistd.h>

#include <cstdio>

namespace mda {

Progress::Progress()
    : next_(std::chrono::steady_clock::now() + std::chrono::milliseconds{500}),
      enabled_(Terminal::of(STDERR_FILENO).is_terminal) {}

void Progress::update(std::string_view activity, uint64_t done, uint64_t total) {
  if (!enabled_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds{100};
  shown_ = true;
  fmt::print(stderr, "\r\x1b[K{}: {}{}", activity, done, total ? fmt::format(" of {}", total) : "");
}

void Progress::clear() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
  shown_ = false;
}

}  // namespace mda
