// The paths that CMake passes in. They stand alone here so that other objects are the same in every checkout.
#include <mda/tests/support/support.h>

namespace mda::test {

std::string source_path(std::string_view relative) { return MDA_SOURCE_DIR "/" + std::string{relative}; }
std::string program_path(std::string_view name) { return MDA_BIN_DIR "/" + std::string{name}; }

std::vector<std::string> mdadump_command(const std::vector<std::string>& arguments) {
  std::vector<std::string> command{MDA_EMULATOR};
  std::erase(command, "");
  command.push_back(program_path("mdadump"));
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

}  // namespace mda::test
