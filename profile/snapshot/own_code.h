// Tells the user's own code, which they can change, from libraries.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mda {

struct OwnCode {
  std::vector<std::string> globs = {};  // of methods, classes or packages; with none, all that is not the JDK's

  bool holds(const auto& method) const {
    return globs.empty() ? !method.is_jdk : matches(method.class_name, method.name, method.descriptor);
  }
  bool matches(std::string_view class_name, std::string_view name, std::string_view descriptor) const;
  std::string_view the_rest() const { return globs.empty() ? "the JDK" : "libraries"; }
};

}  // namespace mda
