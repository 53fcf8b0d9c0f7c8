// Deoptimization reasons by name. Each VM numbers them differently, and its Layout holds the numbering.
#pragma once

#include <mda/layout/layout.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mda {

// clang-format off
#define MDA_DEOPT_REASONS(X)                                                                                   \
  X(none) X(null_check) X(null_assert) X(range_check) X(class_check) X(array_check) X(intrinsic) X(bimorphic)  \
  X(profile_predicate) X(unloaded) X(uninitialized) X(initialized) X(unreached) X(unhandled) X(constraint)     \
  X(div0_check) X(age) X(predicate) X(loop_limit_check) X(speculate_class_check) X(speculate_null_check)       \
  X(speculate_null_assert) X(rtm_state_change) X(unstable_if) X(unstable_fused_if) X(receiver_constraint)      \
  X(aliasing) X(transfer_to_interpreter) X(not_compiled_exception_handler) X(unresolved) X(jsr_mismatch)       \
  X(tenured) X(auto_vectorization_check) X(short_running_long_loop)
// clang-format on

enum class DeoptReason : uint8_t {
#define MDA_DEOPT_REASON(name) name,
  MDA_DEOPT_REASONS(MDA_DEOPT_REASON)
#undef MDA_DEOPT_REASON
};

std::string_view name(DeoptReason reason);
std::vector<std::string> every_reason_name();  // by DeoptReason
std::optional<DeoptReason> parse_deopt_reason(std::string_view name);

// Empty if the VM has no such reason, or mda does not know the VM's.
std::optional<uint32_t> reason_number(const Layout& layout, DeoptReason reason);
std::optional<DeoptReason> numbered_reason(const Layout& layout, uint32_t number);

// What a site's trap state holds after a trap for `reason`: unstable_if is stored as intrinsic, for one.
// DeoptReason::none if sites do not keep the reason.
DeoptReason stored_at_site(DeoptReason reason);

}  // namespace mda
