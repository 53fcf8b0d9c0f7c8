// Finds the JDKs, and asks each for its release.
#include <mda/layout/error.h>
#include <mda/tests/support/installed_jdks.h>
#include <mda/tests/support/support.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace mda::test {
namespace {

InstalledJdk jdk_in(const std::string& bin) {
  const std::string_view before = "version \"";
  const std::string text = run({bin + "java", "-version"}).err;
  if (!contains(text, before)) throw Error(bin + "java does not run: " + text);
  const std::string version = text.substr(text.find(before) + before.size());
  return {bin, std::stoi(version.starts_with("1.") ? version.substr(2) : version)};
}

std::vector<InstalledJdk> find_installed_jdks() {
  if (run({"javac", "-version"}).status != 0) return {};
  std::vector<InstalledJdk> jdks{jdk_in("")};
  const char* list = std::getenv("MDA_TEST_JDKS");
  std::istringstream homes{list != nullptr ? list : ""};
  for (std::string home; std::getline(homes, home, ':');)
    if (!home.empty()) jdks.push_back(jdk_in(home + "/bin/"));
  return jdks;
}

}  // namespace

std::string InstalledJdk::home() const { return std::filesystem::canonical(tool("java")).parent_path().parent_path(); }

const std::vector<InstalledJdk>& installed_jdks() {
  static const std::vector<InstalledJdk> jdks = find_installed_jdks();
  return jdks;
}

std::optional<InstalledJdk> installed_jdk(int release) {
  for (const InstalledJdk& jdk : installed_jdks())
    if (jdk.release == release) return jdk;
  return std::nullopt;
}

std::string other_jdk_home() {
  const uint64_t release = setting("MDA_RELEASE", 0);
  if (release == 0) return {};
  const std::optional<InstalledJdk> jdk = installed_jdk(static_cast<int>(release));
  return jdk ? jdk->home() : throw Error("MDA_TEST_JDKS has no JDK of the release in MDA_RELEASE");
}

}  // namespace mda::test
