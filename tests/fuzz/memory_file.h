// A fuzzer's input as a file, for readers that take a path.
#pragma once

#include <mda/profile/support/files.h>
#include <sys/mman.h>
#include <unistd.h>

namespace mda::test {

// Bad input is no failure, so it drops any Error that `read` throws.
void read_as_file(std::span<const uint8_t> input, const auto& read) {
  const int file = ::memfd_create("input", 0);
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  write_all(file, as_text(input), path);
  try {
    read(path);
  } catch (const Error&) {
  }
  ::close(file);
}

}  // namespace mda::test
