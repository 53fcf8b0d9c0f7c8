// What tests share: running a program, temporary folders, and the places of the build.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mda::test {

std::string source_path(std::string_view relative);  // in the checkout
std::string program_path(std::string_view name);     // in build/bin

struct RunResult {
  int status;  // the exit status, or 128 plus the signal
  std::string out, err;
};

struct RunOptions {
  std::string input = {};
  std::string folder = {};                    // the working folder
  std::vector<std::string> environment = {};  // NAME=value, added to ours
  unsigned timeout_seconds = 120;             // then it is killed
};

// Runs to the end. The program is looked up on PATH; status 127 means that it could not be started.
RunResult run(const std::vector<std::string>& command, const RunOptions& options = {});
// Runs build/bin/mdadump, under the emulator if this is a cross build.
RunResult mdadump(const std::vector<std::string>& arguments, const RunOptions& options = {});
std::vector<std::string> mdadump_command(const std::vector<std::string>& arguments);

// A new folder, removed with all in it at the end of the scope.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string{name}; }
  std::string write(std::string_view name, std::string_view contents) const;  // returns the file's path

 private:
  std::string path_;
};

// A number from the environment, for a longer hunt than the usual one.
uint64_t setting(const char* name, uint64_t usual);
// Prints what a test has measured, if MDA_TEST_FIGURES is 1. Otherwise a log holds only failures.
void note_figure(std::string_view line);

std::string contents_of(const std::string& path);
std::vector<std::string> files_in(const std::string& folder, std::string_view suffix = {});  // sorted paths
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

}  // namespace mda::test
