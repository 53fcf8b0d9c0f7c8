// Functions that the C library computes slowly, or less exactly than Java's do.
#pragma once

namespace mda::jit {

// As std::fmod.
double truncated_remainder(double dividend, double divisor) noexcept;

// All but correctly rounded.
double decimal_logarithm(double x) noexcept;

}  // namespace mda::jit
