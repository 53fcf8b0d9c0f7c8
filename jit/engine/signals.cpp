// Passes signals through a pipe, so that whichever thread gets one does nothing more with it.
#include <mda/jit/engine/signals.h>
#include <mda/layout/error.h>

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <tuple>

namespace mda::jit {
namespace {

std::atomic<int> signal_pipe = -1;

void pass_signal(int number) {
  const int error = errno;
  const auto byte = static_cast<char>(number);
  std::ignore = write(signal_pipe, &byte, 1);
  errno = error;
}

}  // namespace

Signals::Signals() {
  if (pipe2(pipe_, O_CLOEXEC | O_NONBLOCK) != 0) throw IoError("no file descriptor is left for signals");
  signal_pipe = pipe_[1];
  struct sigaction action {};
  action.sa_handler = pass_signal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction& earlier = earlier_.emplace_back(number, action).second;
    sigaction(number, nullptr, &earlier);
    // A request to end that is ignored, as under nohup, stays so.
    if (earlier.sa_handler != SIG_IGN || number == SIGQUIT) sigaction(number, &action, nullptr);
  }
}

Signals::~Signals() {
  for (const auto& [number, action] : earlier_) sigaction(number, &action, nullptr);
  for (const int end : pipe_) close(end);
}

int Signals::take() const {
  char byte = 0;
  std::ignore = read(pipe_[0], &byte, 1);
  return byte;
}

}  // namespace mda::jit
