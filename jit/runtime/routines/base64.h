// Base64 (RFC 4648) of whole groups: three bytes, or four letters.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mda::jit {

void encode_base64(const uint8_t* bytes, uint8_t* letters, size_t groups, bool for_urls);
// Stops before a group with anything but letters of the alphabet, and returns how many it has decoded.
size_t decode_base64(const uint8_t* letters, uint8_t* bytes, size_t groups, bool for_urls);

// What those two do with AVX-512.
void encode_base64_wide(const uint8_t* bytes, uint8_t* letters, size_t groups, bool for_urls);
size_t decode_base64_wide(const uint8_t* letters, uint8_t* bytes, size_t groups, bool for_urls);

}  // namespace mda::jit
