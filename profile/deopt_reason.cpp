// Converts deoptimization reasons among their names, a VM's numbers and their aliases at a site.
#include <mda/profile/deopt_reason.h>

#include <algorithm>

namespace mda {
namespace {

constexpr std::string_view deopt_reason_names[] = {
#define MDA_DEOPT_REASON(name) #name,
    MDA_DEOPT_REASONS(MDA_DEOPT_REASON)
#undef MDA_DEOPT_REASON
};

}  // namespace

std::string_view name(DeoptReason reason) { return deopt_reason_names[static_cast<size_t>(reason)]; }

std::vector<std::string> every_reason_name() { return {std::begin(deopt_reason_names), std::end(deopt_reason_names)}; }

std::optional<DeoptReason> parse_deopt_reason(std::string_view name) {
  const auto* found = std::find(std::begin(deopt_reason_names), std::end(deopt_reason_names), name);
  if (found == std::end(deopt_reason_names)) return std::nullopt;
  return static_cast<DeoptReason>(found - std::begin(deopt_reason_names));
}

std::optional<uint32_t> reason_number(const Layout& layout, DeoptReason reason) {
  const auto& names = layout.trap_reasons;
  const auto found = std::find(names.begin(), names.end(), name(reason));
  if (found == names.end()) return std::nullopt;
  return static_cast<uint32_t>(found - names.begin());
}

std::optional<DeoptReason> numbered_reason(const Layout& layout, uint32_t number) {
  return number < layout.trap_reasons.size() ? parse_deopt_reason(layout.trap_reasons[number]) : std::nullopt;
}

DeoptReason stored_at_site(DeoptReason reason) {
  using enum DeoptReason;
  switch (reason) {
    case div0_check:
    case speculate_null_check: return null_check;
    case speculate_null_assert: return null_assert;
    case speculate_class_check: return class_check;
    case unstable_if: return intrinsic;
    case unstable_fused_if: return range_check;
    default: return reason <= profile_predicate ? reason : none;
  }
}

}  // namespace mda
