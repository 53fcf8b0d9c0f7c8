// The JDKs that tests may run: the one on PATH, then each folder in MDA_TEST_JDKS, which is a list with colons.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace mda::test {

struct InstalledJdk {
  std::string bin;  // ends in a slash; empty for PATH
  int release;

  std::string tool(const std::string& name) const { return bin + name; }
  std::string home() const;  // of one that is not on PATH
};

// None if there is no javac on PATH.
const std::vector<InstalledJdk>& installed_jdks();
std::optional<InstalledJdk> installed_jdk(int release);
// Of the release in MDA_RELEASE, whose class library the JIT's tests then run on in place of 17's; otherwise empty.
std::string other_jdk_home();

}  // namespace mda::test
