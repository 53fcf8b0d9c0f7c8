// The JDKs that the tests run, and what all tests expect of the program Known.
#pragma once

#include <mda/profile/snapshot/snapshot.h>
#include <mda/tests/support/checks.h>
#include <mda/tests/support/child.h>
#include <mda/tests/support/installed_jdks.h>
#include <mda/tests/support/support.h>

#include <string>
#include <vector>

namespace mda::test {

using Words = std::vector<std::string>;

using Jdk = InstalledJdk;

Words java_command(const Jdk& jdk, const Words& options, const Words& program);  // with the test programs on its path
std::vector<Jdk> first_jdk();
const std::string& test_classes();

std::string dump_core(uint32_t pid, const TempDir& folder);  // returns its path

// Known, run to where it waits for input.
struct KnownJvm {
  explicit KnownJvm(const Jdk& jdk, const Words& more_options = {});
  std::string dump_core() const { return test::dump_core(process.pid(), folder); }

  TempDir folder;
  Child process;
};

void check_known_counts(const Snapshot& snapshot);
void check_known_printout(const Snapshot& snapshot, std::string_view printout);
void check_replay_against_jvm(const Snapshot& replay, const Snapshot& jvm);

}  // namespace mda::test
