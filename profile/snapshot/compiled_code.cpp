// Names and look-ups for compiled code, and the check that lets reports follow its indices.
#include <fmt/core.h>
#include <mda/profile/snapshot/compiled_code.h>

#include <algorithm>

namespace mda {
namespace {

constexpr std::string_view dispatch_names[] = {"direct", "clean", "monomorphic", "megamorphic", "changing"};
static_assert(std::size(dispatch_names) == static_cast<size_t>(Dispatch::changing) + 1);

constexpr std::string_view call_reason_names[] = {
    "unknown", "too_big",   "already_compiled_big", "megamorphic", "too_deep", "cold", "excluded", "native",
    "unbound", "exception", "over_budget"};
static_assert(std::size(call_reason_names) == static_cast<size_t>(CallReason::over_budget) + 1);

constexpr uint32_t max_scope_depth = 1024;  // reports recurse, and indent, once for each

bool has_sound_scopes(const CompiledMethod& code, size_t method_count) {
  std::vector<uint32_t> depths(code.scopes.size());
  for (size_t i = 1; i < code.scopes.size(); ++i) {
    const InlinedScope& scope = code.scopes[i];
    if (scope.method >= method_count || scope.caller >= i) return false;
    if ((depths[i] = depths[scope.caller] + 1) > max_scope_depth) return false;
  }
  return code.method < method_count && (code.scopes.empty() || code.scopes[0].method == code.method);
}

}  // namespace

std::string_view name(Dispatch dispatch) { return dispatch_names[static_cast<size_t>(dispatch)]; }
std::string_view name(CallReason reason) { return call_reason_names[static_cast<size_t>(reason)]; }

uint32_t CompiledMethod::depth_of(uint32_t scope) const {
  uint32_t depth = 0;
  for (; scope != 0; scope = scopes[scope].caller) ++depth;
  return depth;
}

const CompiledMethod* CompiledCode::find(uint32_t id) const {
  const auto at = std::partition_point(compilations.begin(), compilations.end(), [&](auto& c) { return c.id < id; });
  return at != compilations.end() && at->id == id ? &*at : nullptr;
}

uint8_t CompiledCode::limit_number(const InlineLimit& limit) {
  const auto number = static_cast<size_t>(std::find(limits.begin(), limits.end(), limit) - limits.begin());
  if (number >= UINT8_MAX) throw Unsupported("compiled code may name at most 255 limits on inlining");
  if (number == limits.size()) limits.push_back(limit);
  return static_cast<uint8_t>(number);
}

void CompiledCode::check() const {
  if (!std::is_sorted(compilations.begin(), compilations.end(), [](auto& a, auto& b) { return a.id < b.id; }))
    throw BadInput("the compilations are out of order");
  for (const CompiledMethod& code : compilations) {
    const auto is_sound_call = [&](const CompiledCall& call) {
      return call.scope < code.scopes.size() && (!call.target || *call.target < methods.size()) &&
             (!call.limit || *call.limit < limits.size()) && call.dispatch <= Dispatch::changing &&
             call.why <= CallReason::over_budget;
    };
    const auto is_sound_trap = [&](const CompiledTrap& trap) {
      return trap.scope < code.scopes.size() && trap.action <= tiering::TrapAction::make_not_compilable;
    };
    if (!has_sound_scopes(code, methods.size()) || !std::all_of(code.calls.begin(), code.calls.end(), is_sound_call) ||
        !std::all_of(code.traps.begin(), code.traps.end(), is_sound_trap))
      throw BadInput(fmt::format("compilation {} refers to something that is not there", code.id));
  }
}

}  // namespace mda
