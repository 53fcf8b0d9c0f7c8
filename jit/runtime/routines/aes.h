// AES from OpenSSL's libcrypto, which is opened on first use. Everything here may throw Unsupported.
#pragma once

#include <cstdint>
#include <span>

namespace mda::jit {

inline constexpr size_t aes_block_bytes = 16;
using AesKey = std::span<const uint8_t>;  // of 16, 24 or 32 bytes
enum class AesDirection : bool { decrypt, encrypt };

// In each, `out` is `in` or does not overlap it. The first two take whole blocks.
void aes_ecb(AesKey key, AesDirection direction, const uint8_t* in, uint8_t* out, size_t size);
// `chain` is the block of ciphertext before the first, and becomes the last.
void aes_cbc(AesKey key, AesDirection direction, uint8_t* chain, const uint8_t* in, uint8_t* out, size_t size);

struct AesCounter {
  uint8_t* next;    // a block, as a big-endian number
  uint8_t* stream;  // the encryption of the one before
  size_t used;      // how much of that
};
void aes_ctr(AesKey key, AesCounter& counter, const uint8_t* in, uint8_t* out, size_t size);

}  // namespace mda::jit
