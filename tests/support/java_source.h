// Java sources whose methods are longer than is worth writing out.
#pragma once

#include <string>

namespace mda::test {

// Writes out N times the statement that follows "/* times N */", and keeps it on its line.
inline std::string with_repeats(std::string line) {
  constexpr std::string_view mark = "/* times ";
  const size_t at = line.find(mark);
  if (at == line.npos) return line;
  const size_t start = line.find("*/", at) + 2;
  const std::string statement = line.substr(start, line.find(';', start) + 1 - start);
  std::string repeats;
  for (int left = std::stoi(line.substr(at + mark.size())); left > 1; --left) repeats += statement;
  return line.insert(start, repeats);
}

}  // namespace mda::test
