// Functions that the C library computes slowly, or not as Java does.
#pragma once

namespace mda::jit {

// As std::fmod.
double truncated_remainder(double dividend, double divisor) noexcept;

double java_power(double x, double y) noexcept;

// All but correctly rounded.
double decimal_logarithm(double x) noexcept;

}  // namespace mda::jit
