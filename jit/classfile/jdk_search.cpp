// Tells JDKs apart by their `release` files.
#include <fmt/core.h>
#include <mda/jit/classfile/jdk_search.h>
#include <mda/jit/classfile/search_path.h>
#include <mda/layout/error.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <tuple>

namespace mda::jit {
namespace {

// Empty if the folder is no JDK.
std::string version_at(const std::string& home) {
  constexpr std::string_view start = "JAVA_VERSION=\"";
  std::ifstream release{home + "/release"};
  for (std::string line; std::getline(release, line);)
    if (line.starts_with(start)) return line.substr(start.size(), line.rfind('"') - start.size());
  return {};
}

// 0 unless it is one of jdk_releases.
int usable_release(std::string_view version) {
  int release = 0;
  std::from_chars(version.begin(), version.end(), release);
  return std::find(jdk_releases.begin(), jdk_releases.end(), release) != jdk_releases.end() ? release : 0;
}

// Until `visit` returns true.
template <class Visit>
void for_each_candidate(Visit visit) {
  if (const char* home = std::getenv("JAVA_HOME"); home != nullptr && visit(home)) return;
  const char* path = std::getenv("PATH");
  for (const char* program : {"javac", "java"}) {
    for (const std::string& folder : split_path(path != nullptr ? path : "")) {
      const std::string real = real_path(fmt::format("{}/{}", folder, program));
      if (!real.empty() && visit(real.substr(0, real.rfind("/bin/")))) return;
    }
  }
  for (const std::string& home : folder_entries("/usr/lib/jvm"))
    if (visit(home)) return;
}

}  // namespace

JdkHome::JdkHome(const std::string& folder)
    : path(real_path(folder)), version(version_at(path)), release(usable_release(version)) {
  if (version.empty()) throw BadInput(fmt::format("{} is not a JDK: it has no release file", folder));
  if (release == 0) throw Unsupported(fmt::format("{} is JDK {}, but mda needs JDK 17, 21 or 25", path, version));
}

JdkHome JdkHome::find(int release) {
  const int ideal = *std::lower_bound(jdk_releases.begin(), jdk_releases.end() - 1, release);
  std::string best;
  int best_release = 0;
  for_each_candidate([&](const std::string& home) {
    const int found = usable_release(version_at(home));
    if (best_release < ideal ? found > best_release : found >= ideal && found < best_release)
      std::tie(best, best_release) = std::tie(home, found);
    return best_release == ideal;
  });
  if (best.empty())
    throw Unsupported("found no JDK 17, 21 or 25, whose class library mda runs on: install one, or give --java-home");
  return JdkHome{best};
}

}  // namespace mda::jit
