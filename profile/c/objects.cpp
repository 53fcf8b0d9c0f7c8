// The C API's errors, and the look-ups that its writing and reading halves share.
#include <fmt/core.h>
#include <mda/profile/c/objects.h>

#include <algorithm>
#include <cstdio>

namespace mda::c_api {
namespace {

thread_local char last_error[512];

}  // namespace

void set_last_error(const char* message) noexcept { std::snprintf(last_error, sizeof last_error, "%s", message); }

int32_t index_of_bci(const std::vector<uint32_t>& bcis, uint32_t bci) {
  const auto found = std::lower_bound(bcis.begin(), bcis.end(), bci);
  if (found == bcis.end() || *found != bci) throw UsageError(fmt::format("nothing is counted at bci {}", bci));
  return static_cast<int32_t>(found - bcis.begin());
}

DeoptReason reason_named(const char* name) {
  const std::optional<DeoptReason> reason = parse_deopt_reason(name);
  if (!reason) throw UsageError(fmt::format("there is no deoptimization reason '{}'", name));
  return *reason;
}

uint32_t way_count(Kind kind, uint32_t cells) {
  if (kind == Kind::multi_branch) return cells / 2;
  if (kind == Kind::branch) return 2;
  return kind == Kind::jump || kind == Kind::ret || is_direct_call(kind) ? 1 : 0;
}

uint32_t cell_of_way(Kind kind, uint32_t cells, uint32_t way) {
  if (way >= way_count(kind, cells)) throw UsageError(fmt::format("this {} record has no way {}", name(kind), way));
  if (kind == Kind::multi_branch) return cell::arm_count(way);
  if (kind == Kind::branch && way == 0) return cell::not_taken;
  return kind == Kind::branch || kind == Kind::jump ? cell::taken : cell::count;
}

}  // namespace mda::c_api

const char* mda_version() { return MDA_VERSION; }
const char* mda_last_error() { return mda::c_api::last_error; }
