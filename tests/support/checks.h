// What many tests require of a snapshot, or of a run.
#pragma once

#include <doctest/doctest.h>
#include <mda/profile/snapshot/snapshot.h>
#include <mda/tests/support/support.h>

namespace mda::test {

inline const Method& method_named(const Snapshot& snapshot, std::string_view qualified_name) {
  for (const Method& method : snapshot.methods)
    if (method.qualified_name() == qualified_name) return method;
  throw Error("the snapshot lacks " + std::string{qualified_name});
}

// One line, behind the program's name, that gives the cause.
inline void check_error(const RunResult& result, int status, std::string_view cause) {
  CAPTURE(result.err);
  CHECK(result.status == status);
  CHECK(result.out.empty());
  CHECK((result.err.starts_with("mdadump: ") || result.err.starts_with("mdarun: ")));
  CHECK(result.err.find('\n') + 1 == result.err.size());
  CHECK(contains(result.err, cause));
}

}  // namespace mda::test
