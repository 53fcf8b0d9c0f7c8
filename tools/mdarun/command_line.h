// mdarun's options: java's, as java takes them, and its own.
#pragma once

#include <mda/jit/vm.h>

namespace mda::run {

struct CommandLine {
  jit::VmOptions vm;
  std::string main_class;
  std::vector<std::string> arguments, log_topics;
  std::string profile_path, training_path, jfr_path, compile_all;
  bool statistics = false;
};

// Empty once it has answered --help or --version. Throws UsageError.
std::optional<CommandLine> parse_command_line(std::span<const std::string> words);

}  // namespace mda::run
