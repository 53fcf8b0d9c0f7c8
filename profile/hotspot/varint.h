// HotSpot's compressed integers, as in line tables and debug information.
#pragma once

#include <cstdint>

namespace mda::hotspot {

// Up to five bytes with weights of 64^k; one below 192 is the last. From JDK 20 on, each has had 1 added.
uint32_t read_varint(bool excludes_zero, auto&& next_byte) {
  uint32_t value = 0;
  for (int shift = 0; shift <= 24; shift += 6) {
    const uint32_t byte = next_byte();
    value += (byte - excludes_zero) << shift;
    if (byte < 192) break;
  }
  return value;
}

}  // namespace mda::hotspot
