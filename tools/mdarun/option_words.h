// Splits the options in a file or a variable into words, by the java launcher's rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mda::run {

// Only a file has comments, and escapes within its quotes.
std::vector<std::string> split_option_words(std::string_view text, bool is_file);

}  // namespace mda::run
