// The hash of GCM. libcrypto has it only within a whole message, and the JDK keeps its state between any two blocks.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mda::jit {

// `state` and `key` are blocks of 16 bytes, each read as two big-endian words. It needs the processor's PCLMULQDQ.
void update_ghash(uint64_t* state, const uint64_t* key, const uint8_t* blocks, size_t count);

}  // namespace mda::jit
