// mdadump record: becomes the command, while a helper saves each JVM's profile as that ends.
#include <mda/profile/hotspot/exit_watch.h>
#include <mda/profile/hotspot/process.h>
#include <mda/profile/snapshot/selection.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tools/common/program.h>
#include <mda/tools/mdadump/commands.h>
#include <unistd.h>

#include <cstring>

namespace mda::dump {

int run_record(const Invocation& call) {
  constexpr int not_runnable_status = 126, not_found_status = 127;  // as from a shell
  std::vector<std::string> command = call.record.command;
  bool saw_jvm = false;
  const auto save = [&](uint32_t pid) {
    try {
      if (!hotspot::is_jvm(pid)) return;
      saw_jvm = true;
      Snapshot snapshot = open_source(std::to_string(pid), call.source_options);
      keep_methods(snapshot, call.report.methods);
      write_snapshot(snapshot, call.output_path);
    } catch (const std::exception& error) {
      complain(program, fmt::format("{} was not written: {}", call.output_path, error.what()));
    }
  };
  const auto report_none = [&] {
    if (!saw_jvm)
      complain(program, fmt::format("{} was not written: no JVM ended under {}", call.output_path, command[0]));
  };
  hotspot::watch_exits({save, report_none});

  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  std::signal(SIGXFSZ, SIG_DFL);  // an ignored signal would stay so
  ::execvp(arguments[0], arguments.data());
  const int error = errno;
  complain(program, fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
  return error == ENOENT ? not_found_status : not_runnable_status;
}

}  // namespace mda::dump
