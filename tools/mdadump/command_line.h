// mdadump's commands and options.
#pragma once

#include <mda/tools/mdadump/invocation.h>

namespace mda::dump {

// Empty once it has answered --help or --version. Throws UsageError.
std::optional<Invocation> parse_command_line(std::vector<std::string> words);

}  // namespace mda::dump
