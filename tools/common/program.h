// What mdadump and mdarun do alike: one line for each complaint, and an exit status for each kind of error.
#pragma once

#include <mda/layout/error.h>
#include <mda/profile/support/text.h>

#include <csignal>
#include <cstdio>
#include <new>
#include <string>
#include <vector>

namespace mda {

inline constexpr int failure_status = 1, usage_status = 2;

inline void complain(const char* program, std::string_view message) {
  std::fprintf(stderr, "%s: %s\n", program, printable(message).c_str());
}

// The body of a main().
inline int run_program(const char* program, int argc, char** argv, int (*run)(const std::vector<std::string>& words)) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit then fails the write, which gets a message
  try {
    return run({argv + 1, argv + argc});
  } catch (const UsageError& error) {
    complain(program, error.what());
    return usage_status;
  } catch (const std::bad_alloc&) {
    complain(program, "out of memory");
  } catch (const std::exception& error) {
    complain(program, error.what());
  }
  return failure_status;
}

}  // namespace mda
