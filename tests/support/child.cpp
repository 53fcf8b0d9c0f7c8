// Starts a program with pipes to its standard streams.
#include <fcntl.h>
#include <mda/profile/support/files.h>
#include <mda/tests/support/child.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <utility>

namespace mda::test {

Child::Child(const std::vector<std::string>& command, const std::string& folder) {
  std::vector<char*> argv(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) argv[i] = const_cast<char*>(command[i].c_str());
  int input[2], output[2];
  if (::pipe2(input, O_CLOEXEC) != 0 || ::pipe2(output, O_CLOEXEC) != 0) throw IoError("cannot make a pipe");
  ::fcntl(output[0], F_SETPIPE_SZ, 4096);

  const pid_t child = ::fork();
  if (child < 0) throw IoError("cannot fork");
  if (child == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::prctl(PR_SET_PTRACER, ::getppid());  // under Yama, the test's other children may then read this one
    ::dup2(input[0], STDIN_FILENO);
    ::dup2(output[1], STDOUT_FILENO);
    ::dup2(output[1], STDERR_FILENO);
    if (::chdir(folder.c_str()) == 0) ::execvp(argv[0], argv.data());
    ::_exit(127);
  }
  ::close(input[0]);
  ::close(output[1]);
  pid_ = static_cast<uint32_t>(child);
  input_ = input[1];
  output_ = output[0];
}

Child::~Child() {
  kill(SIGKILL);
  if (input_ >= 0) ::close(input_);
  ::close(output_);
}

void Child::send(std::string_view input) const { write_all(input_, input, "the child's input"); }

bool Child::read_more() {
  pollfd ready{output_, POLLIN, 0};
  if (::poll(&ready, 1, 120'000) == 0) throw IoError("the child stalled after writing: " + text_);
  char buffer[4096];
  const ssize_t size = ::read(output_, buffer, sizeof buffer);
  if (size > 0) text_.append(buffer, static_cast<size_t>(size));
  return size > 0;
}

const std::string& Child::read_until(std::string_view text) {
  while (text_.find(text) == std::string::npos)
    if (!read_more()) throw IoError("the child ended after writing: " + text_);
  return text_;
}

void Child::wait_until_idle() {
  read_until("ready\n");
  const auto reads_stdin = [](const std::filesystem::directory_entry& thread) {
    std::string call;
    std::getline(std::ifstream{thread.path() / "syscall"}, call);
    return call.starts_with(std::to_string(SYS_read) + " 0x0 ");
  };
  using Threads = std::filesystem::directory_iterator;
  for (int ms = 0; ms < 2000; ++ms, ::usleep(1000))
    if (std::any_of(Threads{"/proc/" + std::to_string(pid_) + "/task"}, Threads{}, reads_stdin)) return;
}

const std::string& Child::finish() {
  ::close(std::exchange(input_, -1));
  while (read_more()) continue;
  return text_;
}

int Child::kill(int signal) {
  if (!std::exchange(running_, false)) return -1;
  ::kill(static_cast<pid_t>(pid_), signal);
  int status = 0;
  ::waitpid(static_cast<pid_t>(pid_), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace mda::test
