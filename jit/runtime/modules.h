// What the JDK's module descriptors say. The module system itself is never started.
#pragma once

#include <mda/jit/runtime/objects/klass.h>

#include <unordered_map>

namespace mda::jit {

struct ModuleInfo {
  // A package, and the modules that it is limited to; none means everyone.
  using Grants = std::unordered_map<std::string_view, std::vector<std::string_view>>;
  Grants exports, opens;
  std::unordered_map<std::string_view, std::vector<std::string_view>> provides;  // by service

  // `reader` is empty for the class path.
  static bool grants(const Grants& table, std::string_view package, std::string_view reader);
};

const ModuleInfo& module_info(const std::string& module);  // empty for a module that the JDK lacks

// As HotSpot ends its messages: "A is in unnamed module of loader 'app'; B is in module java.base of ...".
std::string describe_modules(const Klass& a, const Klass& b);

}  // namespace mda::jit
