// Catches processes at the one moment when they have ended and their memory is still there.
#pragma once

#include <cstdint>
#include <functional>

namespace mda::hotspot {

struct ExitWatch {
  std::function<void(uint32_t pid)> at_exit;  // the process's end is put off until this returns
  std::function<void()> at_last;              // after at_exit for the calling process, if that ran another program
};

// Starts a helper process in which the callbacks run, for the calling process and for all that it goes on to start.
// The caller then execs a program, and so keeps its pid, signals and exit status. Throws IoError if tracing is refused.
//
// Only each process's first thread is traced. The java launcher leaves that one waiting, so no thread of the JVM is
// touched, and what they start is not followed.
void watch_exits(const ExitWatch& watch);

}  // namespace mda::hotspot
