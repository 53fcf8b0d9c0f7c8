// Finds an installed JDK whose class library mda can run on.
#pragma once

#include <array>
#include <string>

namespace mda::jit {

inline constexpr std::array jdk_releases{17, 21, 25};

struct JdkHome {
  // Throws Error unless it is a JDK of one of those releases.
  explicit JdkHome(const std::string& folder);

  // The oldest that is at least `release`, or else the newest: among JAVA_HOME, the javac and java on PATH, and
  // /usr/lib/jvm, in that order. Throws Unsupported if there is none.
  static JdkHome find(int release);

  std::string path, version;  // "17.0.15"
  int release;
};

}  // namespace mda::jit
