// Requests to end the run.
#pragma once

#include <csignal>
#include <utility>
#include <vector>

namespace mda::jit {

// While one lives, the first SIGINT, SIGTERM or SIGHUP ends the run, and later ones change nothing.
class TerminationSignals {
 public:
  TerminationSignals();
  ~TerminationSignals();
  TerminationSignals(const TerminationSignals&) = delete;
  TerminationSignals& operator=(const TerminationSignals&) = delete;

 private:
  std::vector<std::pair<int, struct sigaction>> earlier_;
};

}  // namespace mda::jit
