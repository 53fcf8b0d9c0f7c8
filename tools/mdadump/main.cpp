// mdadump: reads profiles from a source, and reports on them.
#include <mda/profile/support/log.h>
#include <mda/tools/common/program.h>
#include <mda/tools/mdadump/command_line.h>

int main(int argc, char** argv) {
  using namespace mda::dump;
  std::signal(SIGPIPE, SIG_DFL);  // a closed pipe ends the program quietly, even if the parent ignores the signal
  return mda::run_program(program, argc, argv, [](const std::vector<std::string>& words) {
    const std::optional<Invocation> call = parse_command_line(words);
    if (!call) return words.empty() ? mda::usage_status : 0;
    mda::logging::to_stderr(call->log_topics);
    call->check_output();
    return call->run(*call);
  });
}
