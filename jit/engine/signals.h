// Signals from outside: requests to end the run, and for a dump of its threads.
#pragma once

#include <csignal>
#include <utility>
#include <vector>

namespace mda::jit {

// While one lives, SIGINT, SIGTERM, SIGHUP and SIGQUIT do nothing but make its descriptor readable.
class Signals {
 public:
  Signals();
  ~Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;

  int descriptor() const { return pipe_[0]; }
  int take() const;

 private:
  int pipe_[2] = {};
  std::vector<std::pair<int, struct sigaction>> earlier_;
};

}  // namespace mda::jit
