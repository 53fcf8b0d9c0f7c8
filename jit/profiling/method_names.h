// The VM's methods and instructions, as events name them.
#pragma once

#include <mda/jit/runtime/class_loader.h>
#include <mda/layout/utf8.h>
#include <mda/profile/events/site.h>

namespace mda::jit {

inline std::string class_label(const Klass& klass) { return from_modified_utf8(klass.java_name()); }

inline MethodRef reference_to(const JavaMethod& method) {
  return {class_label(*method.holder), from_modified_utf8(std::string{method.name}),
          from_modified_utf8(std::string{method.descriptor})};
}

inline std::string loader_label(const Klass& klass) {
  return klass.loader != nullptr ? klass.loader->label : klass.origin == Klass::Origin::jdk ? "bootstrap" : "app";
}

inline CodeSite code_site(const JavaMethod& method, uint32_t bci) {
  const int line = method.line_at(static_cast<int>(bci));
  return {reference_to(method), bci, line < 0 ? std::nullopt : std::optional{static_cast<uint32_t>(line)}};
}

}  // namespace mda::jit
