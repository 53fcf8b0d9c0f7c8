// Runs one of the programs in java/ on mdarun, and reads its snapshot.
#pragma once

#include <doctest/doctest.h>
#include <mda/profile/snapshot_file.h>
#include <mda/tests/support/checks.h>
#include <mda/tests/support/support.h>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace mda::test {

// `words` are options, the main class and its arguments, with blanks between them. Hot code arrives at the same point
// of every run, unless the first word is "background".
inline std::vector<std::string> mdarun_command(const std::string& words, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {program_path("mdarun"), "-cp", MDA_PROGRAMS});
  constexpr std::string_view background = "background ";
  std::istringstream stream{words.starts_with(background) ? words.substr(background.size()) : "-Xbatch " + words};
  options.insert(options.end(), std::istream_iterator<std::string>{stream}, {});
  return options;
}

struct ProfiledRun {
  explicit ProfiledRun(const std::string& words, int status = 0)
      : result(run(mdarun_command(words, {"--profile", path}))) {
    REQUIRE_MESSAGE(result.status == status, result.err);
    snapshot = read_snapshot(path);
  }
  const Method& method(const std::string& qualified_name) const { return method_named(snapshot, qualified_name); }

  TempDir folder;
  std::string path = folder / "run.mda";
  RunResult result;
  Snapshot snapshot;
};

}  // namespace mda::test
