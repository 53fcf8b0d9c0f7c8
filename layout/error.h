// The errors that mda throws. Each message is one line that names the cause; our own bugs are assertions.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace mda {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
// The input is damaged, or is not what it was said to be.
struct BadInput : Error {
  using Error::Error;
};
// The input may be sound, but needs something that mda lacks.
struct Unsupported : Error {
  using Error::Error;
};
// The operating system refused.
struct IoError : Error {
  using Error::Error;
};
// The request itself is wrong; the programs exit with status 2.
struct UsageError : Error {
  using Error::Error;
};

// Runs `work`, and puts `where` before the message of whatever it finds wrong with its input.
template <class Work>
auto with_context(std::string_view where, Work work) {
  const auto placed = [&](const Error& error) { return std::string{where} + ": " + error.what(); };
  try {
    return work();
  } catch (const BadInput& error) {
    throw BadInput(placed(error));
  } catch (const Unsupported& error) {
    throw Unsupported(placed(error));
  }
}

}  // namespace mda
