// What an MDO's trap history and trap states say about deoptimization, once HotSpot's aliases are undone.
#pragma once

#include <mda/profile/method_data.h>

#include <string_view>
#include <vector>

namespace mda {

struct TrapCount {
  std::string_view reason;  // points into the Layout
  uint32_t count;
  bool osr;
  bool at_least;           // the history byte is full
  bool may_be_exceptions;  // HotSpot's interpreter adds implicit exceptions to this count, so it is no deopt count
};

// The reasons with a count, most frequent first.
std::vector<TrapCount> trap_counts(const MethodData& mdo);

struct DeoptTotal {
  uint64_t count = 0;
  bool at_least = false;
};
DeoptTotal total_deopts(const MethodData& mdo);  // without what may be exceptions

// The reasons that may lie behind a site's trap state. There is one where the history settles it, as when a site
// holds `intrinsic` and the method only ever trapped for unstable_if; none if the site never trapped.
std::vector<std::string_view> site_trap_reasons(const MethodData& mdo, const Record& record);

}  // namespace mda
