// mdarun: runs a Java program on the JIT, then writes what it learned.
#include <mda/jit/runtime/objects/pages.h>
#include <mda/profile/events/jfr.h>
#include <mda/profile/snapshot_file.h>
#include <mda/profile/support/files.h>
#include <mda/profile/support/log.h>
#include <mda/tools/common/program.h>
#include <mda/tools/mdarun/command_line.h>

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

namespace mda::run {
namespace {

constexpr const char* program = "mdarun";

void print_statistics(std::FILE* stream, const jit::CompilerStatistics& done) {
  fmt::print(stream, "{} methods, {} bytecode bytes, {} code bytes, {:.6f} seconds\n", done.methods,
             done.bytecode_bytes, done.code_bytes, done.seconds);
}

void print_allocated_bytes(jit::Vm& vm) {
  const std::optional<uint64_t> removed = vm.removed_bytes();
  fmt::print(stderr, "{} bytes allocated on the heap{}\n", vm.allocated_bytes(),
             removed ? fmt::format(", and {} removed by the optimizer", *removed) : "");
}

int run(const CommandLine& line) {
  logging::to_stderr(line.log_topics);
  for (const std::string& path : {line.profile_path, line.jfr_path})
    if (!path.empty()) check_writable(path);
  if ((line.vm.allocations || line.vm.specializations) && line.profile_path.empty())
    complain(program,
             "warning: without --profile FILE.mda, the allocation and specialization counts are not saved at exit");
  jit::VmOptions options = line.vm;
  if (!line.training_path.empty()) {
    jit::prepare_malloc();
    options.training = std::make_shared<Snapshot>(read_snapshot(line.training_path, Reading::profiles));
  }
  // It is never destroyed: the process ends sooner without.
  static jit::Vm& vm = *new jit::Vm{std::move(options)};
  const jit::Exit exit =
      line.compile_all.empty() ? vm.run_main(line.main_class, line.arguments) : vm.compile_all(line.compile_all);
  if (!exit.error.empty()) complain(program, exit.error);
  if (line.statistics || !line.compile_all.empty())
    print_statistics(line.statistics ? stderr : stdout, vm.statistics());
  if (line.statistics) print_allocated_bytes(vm);
  // A program that could not start must not cost the user an earlier profile.
  if (line.vm.compiler_events && !exit.error.empty() && std::ranges::all_of(vm.snapshot().methods, &Method::is_jdk))
    return exit.status;
  if (!line.profile_path.empty()) write_file(line.profile_path, as_text(vm.encoded_snapshot()));
  if (!line.jfr_path.empty()) write_jfr(*vm.snapshot().events.compiler, line.jfr_path);
  return exit.status;
}

}  // namespace
}  // namespace mda::run

int main(int argc, char** argv) {
  using namespace mda::run;
  // As under java, a closed pipe is an error that the program can handle. A child would inherit SIG_IGN.
  std::signal(SIGPIPE, [](int) {});
  return mda::run_program(program, argc, argv, [](const std::vector<std::string>& words) {
    const std::optional<CommandLine> line = parse_command_line(words);
    return line ? run(*line) : 0;
  });
}
