// The VM's methods and instructions, as events name them.
#pragma once

#include <mda/jit/runtime/class_loader.h>
#include <mda/profile/events/site.h>

namespace mda::jit {

inline MethodRef reference_to(const JavaMethod& method) {
  return {method.holder->java_name(), std::string{method.name}, std::string{method.descriptor}};
}

inline std::string loader_label(const Klass& klass) {
  return klass.loader != nullptr ? klass.loader->label : klass.origin == Klass::Origin::jdk ? "bootstrap" : "app";
}

inline CodeSite code_site(const JavaMethod& method, uint32_t bci) {
  const int line = method.line_at(static_cast<int>(bci));
  return {reference_to(method), bci, line < 0 ? std::nullopt : std::optional{static_cast<uint32_t>(line)}};
}

}  // namespace mda::jit
