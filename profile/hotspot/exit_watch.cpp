// The helper is a ptrace tracer that asks to hear of exits, and lets all else pass.
#include <mda/profile/hotspot/exit_watch.h>
#include <mda/profile/support/files.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace mda::hotspot {
namespace {

void send_number(int socket, int number) { ::send(socket, &number, sizeof number, MSG_NOSIGNAL); }

int receive_number(int socket, int if_closed) {
  int number = 0;
  return ::recv(socket, &number, sizeof number, MSG_WAITALL) == sizeof number ? number : if_closed;
}

void follow_until_end_of(pid_t root, const ExitWatch& watch) {
  bool has_run_program = false;
  int status = 0;
  for (pid_t pid; (pid = ::waitpid(-1, &status, __WALL)) > 0;) {
    const int event = status >> 16, signal = WSTOPSIG(status);
    has_run_program |= event == PTRACE_EVENT_EXEC;
    if (event == PTRACE_EVENT_EXIT) watch.at_exit(static_cast<uint32_t>(pid));
    if (pid == root && (event == PTRACE_EVENT_EXIT || !WIFSTOPPED(status))) break;
    if (!WIFSTOPPED(status)) continue;
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
      ::ptrace(PTRACE_LISTEN, pid, nullptr, nullptr);  // stopped by job control, as it should stay
    else
      ::ptrace(PTRACE_CONT, pid, nullptr, long{event == 0 ? signal : 0});
  }
  if (has_run_program) watch.at_last();
}

// Its own end lets go of every process that it traces.
[[noreturn]] void run_helper(pid_t root, int socket, const ExitWatch& watch) noexcept {
  // A signal that ends the whole job must leave it time to read.
  ::setsid();
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGPIPE}) std::signal(signal, SIG_IGN);
  send_number(socket, ::getpid());
  receive_number(socket, 0);
  constexpr long options = PTRACE_O_TRACEEXIT | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
  const int error = ::ptrace(PTRACE_SEIZE, root, nullptr, options) == 0 ? 0 : errno;
  send_number(socket, error);
  if (error == 0) follow_until_end_of(root, watch);
  ::_exit(0);
}

}  // namespace

void watch_exits(const ExitWatch& watch) {
  int sockets[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) throw_io_error("start", "a helper process");
  const auto [ours, theirs] = sockets;
  const pid_t root = ::getpid();
  // A grandchild, so that the program finds no child that it did not start.
  const pid_t child = ::fork();
  if (child == 0) {
    ::close(ours);
    if (::fork() == 0) run_helper(root, theirs, watch);
    ::_exit(0);
  }
  ::close(theirs);
  if (child > 0) ::waitpid(child, nullptr, 0);
  ::prctl(PR_SET_PTRACER, static_cast<unsigned long>(receive_number(ours, 0)));  // for kernels with Yama
  send_number(ours, 0);
  const int error = receive_number(ours, EAGAIN);
  ::close(ours);
  if (error != 0) throw_io_error("trace", "the command with ptrace", error);
}

}  // namespace mda::hotspot
