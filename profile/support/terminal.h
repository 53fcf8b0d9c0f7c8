// What the far end of a file descriptor can show.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mda {

struct Terminal {
  bool is_terminal = false;
  bool colour = false;
  size_t width = SIZE_MAX, height = SIZE_MAX;  // files and pipes have no edge

  static Terminal of(int fd);  // honours NO_COLOR and TERM=dumb
};

}  // namespace mda
