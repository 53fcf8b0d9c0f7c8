// Powers modulo a large number, from libcrypto, which is opened on first use.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace mda::jit {

// As BigInteger's magnitudes, these have their highest word first. The modulus is odd, and the result is as long.
using Magnitude = std::span<const uint32_t>;
std::vector<uint32_t> modular_power(Magnitude base, Magnitude exponent, Magnitude modulus);

}  // namespace mda::jit
