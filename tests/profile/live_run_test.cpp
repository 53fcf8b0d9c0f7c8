// The client's side of the socket through which a running mdarun is read.
#include <doctest/doctest.h>
#include <mda/profile/live_run/client.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace mda::test {
namespace {

TEST_CASE("a process that listens but is stopped is refused at once") {
  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    if (const auto listener = live_run::Connection::listen()) ::raise(SIGSTOP);
    ::_exit(0);
  }
  int status = 0;
  REQUIRE(::waitpid(child, &status, WUNTRACED) == child);
  REQUIRE(WIFSTOPPED(status));
  const auto pid = static_cast<uint32_t>(child);
  CHECK_THROWS_WITH(live_run::read_run(pid, pid, {}), doctest::Contains("is stopped"));
  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, 0);
}

}  // namespace
}  // namespace mda::test
