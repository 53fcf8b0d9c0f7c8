// The options that mdarun takes as the java launcher does.
#pragma once

#include <mda/tools/mdarun/command_line.h>

namespace mda::run {

extern const std::string_view java_options_help;

// How many values an option of mdarun's own takes; empty for any other word.
using OwnArity = std::function<std::optional<int>(const std::string&)>;

// Takes java's options, from the environment and from @files too, the main class and the program's arguments. Returns
// the words that are mdarun's own. Throws UsageError.
std::vector<std::string> take_java_words(std::span<const std::string> words, const OwnArity& own_arity,
                                         CommandLine& line);

}  // namespace mda::run
