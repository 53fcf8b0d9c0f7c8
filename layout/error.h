// The errors that mda throws. Each message is one line that names the cause; our own bugs are assertions.
#pragma once

#include <stdexcept>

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

}  // namespace mda
