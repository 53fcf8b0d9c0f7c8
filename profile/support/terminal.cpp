// Asks the terminal for its size, and the environment whether to use colour.
#include <mda/profile/support/terminal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace mda {

Terminal Terminal::of(int fd) {
  if (!::isatty(fd)) return {};
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view{value ? value : ""};
  };
  winsize size{};
  ::ioctl(fd, TIOCGWINSZ, &size);
  const bool capable = setting("TERM") != "dumb";
  return {capable, capable && setting("NO_COLOR").empty(), size.ws_col ? size.ws_col : 80u,
          size.ws_row ? size.ws_row : 24u};
}

}  // namespace mda
