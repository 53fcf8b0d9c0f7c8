// Runs programs and keeps temporary folders.
#include <fcntl.h>
#include <fmt/core.h>
#include <mda/profile/support/files.h>
#include <mda/tests/support/support.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace mda::test {

RunResult run(const std::vector<std::string>& command, const RunOptions& options) {
  // Files, not pipes, so that neither side can block on the other.
  const TempDir streams;
  const std::string paths[] = {streams.write("in", options.input), streams.write("out", ""), streams.write("err", "")};
  std::vector<std::string> words{"timeout", "--foreground", "--signal=KILL", std::to_string(options.timeout_seconds),
                                 "env"};
  words.insert(words.end(), options.environment.begin(), options.environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> argv(words.size() + 1);
  std::transform(words.begin(), words.end(), argv.begin(), [](std::string& word) { return word.data(); });

  const pid_t child = ::fork();
  if (child < 0) throw IoError("cannot fork");
  if (child == 0) {
    for (int fd = 0; fd < 3; ++fd) ::dup2(::open(paths[fd].c_str(), O_CLOEXEC | (fd ? O_WRONLY : O_RDONLY)), fd);
    if (options.folder.empty() || ::chdir(options.folder.c_str()) == 0) ::execvp(argv[0], argv.data());
    ::_exit(127);
  }
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contents_of(paths[1]),
          contents_of(paths[2])};
}

RunResult mdadump(const std::vector<std::string>& arguments, const RunOptions& options) {
  return run(mdadump_command(arguments), options);
}

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / "mda-test-XXXXXX") {
  if (!::mkdtemp(path_.data())) throw IoError("cannot make " + path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view contents) const {
  const std::filesystem::path path = *this / name;
  std::filesystem::create_directories(path.parent_path());
  write_file(path, contents);
  return path;
}

uint64_t setting(const char* name, uint64_t usual) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoull(value) : usual;
}

void note_figure(std::string_view line) {
  if (setting("MDA_TEST_FIGURES", 0) != 0) fmt::print("{}\n", line);
}

std::string contents_of(const std::string& path) { return read_file(path, UINT32_MAX); }

std::vector<std::string> files_in(const std::string& folder, std::string_view suffix) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator{folder})
    if (entry.path().native().ends_with(suffix)) paths.push_back(entry.path());
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace mda::test
