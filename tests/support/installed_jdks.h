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
};

// None if there is no javac on PATH.
const std::vector<InstalledJdk>& installed_jdks();
std::optional<InstalledJdk> installed_jdk(int release);

}  // namespace mda::test
