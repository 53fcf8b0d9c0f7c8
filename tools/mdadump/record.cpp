// mdadump record: becomes the command, while a helper saves its JVM's profile again and again.
#include <mda/profile/hotspot/running_jvms.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/task_status.h>
#include <mda/tools/common/program.h>
#include <mda/tools/mdadump/commands.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

namespace mda::dump {
namespace {

// A JVM is never held up, so nothing tells when its end has come. The longer it runs, the less a late read loses.
void save_until_end_of(uint32_t root, const Invocation& call) {
  using Clock = std::chrono::steady_clock;
  constexpr Clock::duration shortest_pause = std::chrono::milliseconds{5}, longest_pause = std::chrono::seconds{1};
  constexpr int pauses_in_a_run = 50;
  std::optional<std::string> failure = "no JVM ran under " + call.record.command[0];
  for (const Clock::time_point start = Clock::now(); !has_ended(root);) {
    if (const std::optional<uint32_t> pid = hotspot::newest_jvm_under(root)) {
      try {
        Snapshot snapshot = open_source(std::to_string(*pid), call.source_options);
        snapshot.notes.emplace_back("This is the last of repeated reads: it lacks the JVM's last moments.");
        keep_methods(snapshot, call.report.methods);
        write_snapshot(snapshot, call.output_path);
        failure.reset();
      } catch (const std::exception& error) {  // as while it starts or ends
        if (failure) failure = error.what();
      }
    }
    std::this_thread::sleep_for(std::clamp((Clock::now() - start) / pauses_in_a_run, shortest_pause, longest_pause));
  }
  if (failure) complain(program, fmt::format("{} was not written: {}", call.output_path, *failure));
}

// It begins once the socket, which it returns the other end of, closes with nothing said.
int start_helper(const Invocation& call) {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw_io_error("start", "a helper process");
  const auto [ours, theirs] = ends;
  const auto root = static_cast<uint32_t>(::getpid());
  // A grandchild, so that the program finds no child that it did not start.
  const pid_t child = ::fork();
  if (child == 0 && ::fork() == 0) {
    for (const int unused : {ours, STDIN_FILENO, STDOUT_FILENO}) ::close(unused);
    ::setsid();  // a signal to the whole job must not cut a write short
    const pid_t own = ::getpid();
    char said = 0;
    if (::write(theirs, &own, sizeof own) > 0 && ::read(theirs, &said, 1) == 0) save_until_end_of(root, call);
    ::_exit(0);
  }
  if (child == 0) ::_exit(0);
  ::close(theirs);
  if (child > 0) ::waitpid(child, nullptr, 0);
  pid_t helper = 0;
  if (::read(ours, &helper, sizeof helper) <= 0) throw_io_error("start", "a helper process", EAGAIN);
  ::prctl(PR_SET_PTRACER, static_cast<unsigned long>(helper));  // so that a kernel with Yama lets it read
  return ours;
}

}  // namespace

int run_record(const Invocation& call) {
  constexpr int not_runnable_status = 126, not_found_status = 127;  // as from a shell
  std::vector<std::string> command = call.record.command;
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  const int helper = start_helper(call);
  std::signal(SIGXFSZ, SIG_DFL);  // an ignored signal would stay so
  ::execvp(arguments[0], arguments.data());
  const int error = errno;
  ::send(helper, "!", 1, MSG_NOSIGNAL);
  complain(program, fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
  return error == ENOENT ? not_found_status : not_runnable_status;
}

}  // namespace mda::dump
