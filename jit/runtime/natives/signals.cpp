// Passes signals through a pipe, so that whichever thread gets one does nothing more with it.
#include <mda/jit/runtime/natives/native.h>
#include <mda/jit/runtime/natives/signals.h>
#include <mda/jit/runtime/natives/threads.h>
#include <mda/layout/error.h>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace mda::jit {
namespace {

std::atomic<Signals*> active_signals = nullptr;
std::atomic<int> signal_pipe = -1;

void pass_signal(int number) {
  const int error = errno;
  const auto byte = static_cast<char>(number);
  std::ignore = write(signal_pipe, &byte, 1);
  errno = error;
}

bool ends_the_run(int number) { return number == SIGINT || number == SIGTERM || number == SIGHUP; }

int signal_named(const std::string& name) {
  for (int number = 1; sigabbrev_np(number) != nullptr; ++number)
    if (name == sigabbrev_np(number)) return number;
  return -1;
}

}  // namespace

Signals::Signals() {
  if (pipe2(pipe_, O_CLOEXEC | O_NONBLOCK) != 0) throw IoError("no file descriptor is left for signals");
  signal_pipe = pipe_[1];
  active_signals = this;
  install(SIGQUIT, pass_signal);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) set(number, Action::usual);
}

Signals::~Signals() {
  active_signals = nullptr;
  for (const auto& [number, action] : earlier_) sigaction(number, &action, nullptr);
  for (const int end : pipe_) close(end);
}

void Signals::install(int number, void (*handler)(int)) {
  struct sigaction action {
  }, before{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, &before);
  earlier_.try_emplace(number, before);
}

Signals::Action Signals::set(int number, Action action) {
  for (const int taken : {SIGQUIT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSTOP})
    if (number == taken) return Action::refused;
  const std::lock_guard lock{mutex_};
  // A request to end that is ignored, as under nohup, stays so.
  if (struct sigaction now{}; ends_the_run(number) && !earlier_.contains(number) &&
                              sigaction(number, nullptr, &now) == 0 && now.sa_handler == SIG_IGN)
    return Action::ignore;
  install(number, action == Action::ignore                            ? SIG_IGN
                  : action == Action::in_java || ends_the_run(number) ? pass_signal
                                                                      : SIG_DFL);
  return std::exchange(actions_[number], action);
}

int Signals::take() {
  unsigned char number = 0;
  std::ignore = read(pipe_[0], &number, 1);
  if (const std::lock_guard lock{mutex_}; actions_[number] != Action::in_java) return number;
  start_service("Signal Dispatcher", [number] {
    call_static<void>("jdk/internal/misc/Signal", "dispatch", number);
    end_current_thread();
  });
  return 0;
}

void add_signal_natives(Natives& natives) {
  natives.in("jdk/internal/misc/Signal")
      .add("findSignal0", [](Object* name) { return signal_named(to_utf8(name)); })
      .leaf("raise0", [](int32_t number) { std::raise(number); })
      .leaf("handle0", [](int32_t number, Signals::Action action) {
        Signals* signals = active_signals;
        const bool is_possible = signals != nullptr && action <= Signals::Action::in_java;
        return static_cast<int64_t>(is_possible ? signals->set(number, action) : Signals::Action::refused);
      });
}

}  // namespace mda::jit
