// AES and ChaCha20 from OpenSSL's libcrypto, which is opened on first use. Everything here may throw Unsupported.
#pragma once

#include <cstdint>
#include <span>

namespace mda::jit {

inline constexpr size_t aes_block_bytes = 16;
using CipherKey = std::span<const uint8_t>;  // of 16, 24 or 32 bytes
enum class CipherDirection : bool { decrypt, encrypt };

// In each, `out` is `in` or does not overlap it. The first two take whole blocks.
void aes_ecb(CipherKey key, CipherDirection direction, const uint8_t* in, uint8_t* out, size_t size);
// `chain` is the block of ciphertext before the first, and becomes the last.
void aes_cbc(CipherKey key, CipherDirection direction, uint8_t* chain, const uint8_t* in, uint8_t* out, size_t size);

struct AesCounter {
  uint8_t* next;    // a block, as a big-endian number
  uint8_t* stream;  // the encryption of the one before
  size_t used;      // how much of that
};
void aes_ctr(CipherKey key, AesCounter& counter, const uint8_t* in, uint8_t* out, size_t size);

// `state` is the 16 words of RFC 8439. Its counter must not wrap within `size` bytes.
void chacha20_stream(const uint32_t* state, uint8_t* out, size_t size);

}  // namespace mda::jit
