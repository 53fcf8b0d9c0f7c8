// AES on four blocks an instruction, from Intel's IPsec library, since libcrypto 3.0 takes one. It is opened on first
// use, which may throw Unsupported.
#pragma once

#include <mda/jit/runtime/routines/evp_ciphers.h>
#include <mda/jit/runtime/routines/processor.h>

namespace mda::jit {

inline bool repays_wide_aes(size_t size) { return uses_avx512 && size >= 1024; }

enum class AesMode : uint8_t { ecb, cbc, ctr };

// Of whole blocks. `start` is CBC's chain, or a counter whose low 32 bits do not wrap.
void wide_aes(AesMode mode, CipherKey key, CipherDirection direction, const uint8_t* start, const uint8_t* in,
              uint8_t* out, size_t size);

}  // namespace mda::jit
