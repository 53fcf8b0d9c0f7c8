// Names a method, and a place in one, by text alone, so that an event outlives the VM that raised it.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace mda {

struct MethodRef {
  std::string class_name;  // as Java writes it: pkg.Outer$Inner
  std::string name;
  std::string descriptor;

  std::string qualified_name() const { return class_name + "::" + name; }
  std::string signature() const { return qualified_name() + descriptor; }
  auto operator<=>(const MethodRef&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 errs
};

struct CodeSite {
  MethodRef method;
  uint32_t bci = 0;
  std::optional<uint32_t> line;

  // "pkg.Foo::bar @8 (line 15)"
  std::string describe() const {
    const std::string place = method.qualified_name() + " @" + std::to_string(bci);
    return line ? place + " (line " + std::to_string(*line) + ")" : place;
  }
  auto operator<=>(const CodeSite&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 errs
};

}  // namespace mda
