// The kinds of compiled code, and the guesses that they make.
#pragma once

#include <mda/profile/deopt_reason.h>

#include <cstdint>

namespace mda::jit {

enum class CodeKind : uint8_t {
  first,      // level 3, compiled at the first call: one probe for each cell, and no guesses
  hot,        // level 3, compiled again once hot: optimized, and as exact, with far fewer probes
  optimized,  // level 4: no probes
};

// The guess that a deoptimizing trap withdraws.
enum class Guess : uint8_t {
  none,
  untaken_branch,
  never_null,
  one_class,
  two_classes,
  in_bounds,
  non_zero,
  unlinked,
  not_overridden,
  one_thread,
  same_target,  // of a call site or a method handle
  usual_case,   // of a native that has a shortcut
  one_array_class,
  class_on_path,  // see PathProfile
  hoisted_null_check,
  hoisted_range_check,
  hoisted_second_class,
  hoisted_guard,
  stress,
};

// Whether code that has made the guess wrongly once is bound to go on failing.
constexpr bool fails_for_good(Guess guess) { return guess >= Guess::unlinked && guess <= Guess::hoisted_guard; }

constexpr DeoptReason reason_for(Guess guess) {
  switch (guess) {
    case Guess::untaken_branch: return DeoptReason::unstable_if;
    case Guess::never_null:
    case Guess::hoisted_null_check: return DeoptReason::null_check;
    case Guess::one_class: return DeoptReason::class_check;
    case Guess::class_on_path: return DeoptReason::speculate_class_check;
    case Guess::one_array_class: return DeoptReason::array_check;
    case Guess::two_classes: return DeoptReason::bimorphic;
    case Guess::in_bounds:
    case Guess::hoisted_range_check: return DeoptReason::range_check;
    case Guess::non_zero: return DeoptReason::div0_check;
    case Guess::unlinked: return DeoptReason::unloaded;
    case Guess::not_overridden:
    case Guess::same_target:
    case Guess::one_thread: return DeoptReason::constraint;
    case Guess::usual_case: return DeoptReason::intrinsic;
    case Guess::hoisted_second_class:
    case Guess::hoisted_guard: return DeoptReason::predicate;
    case Guess::stress: return DeoptReason::transfer_to_interpreter;
    case Guess::none: break;
  }
  return DeoptReason::none;
}

}  // namespace mda::jit
