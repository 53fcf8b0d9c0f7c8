// Assertions that stay on in every build. One that fails in the optimizer costs that compilation, and not the run.
// Checks too dear for that use assert(), which the sanitizer build turns on.
#pragma once

#include <stdexcept>
#include <string>

namespace mda::jit {

// A fault of ours, and never of the input.
struct BrokenInvariant : std::logic_error {
  explicit BrokenInvariant(const std::string& rule) : logic_error("internal error: " + rule) {}
};

[[noreturn, gnu::cold, gnu::noinline]] inline void break_invariant(const char* rule) { throw BrokenInvariant(rule); }

inline void ensure(bool holds, const char* otherwise) {
  if (!holds) break_invariant(otherwise);
}

}  // namespace mda::jit
