// Reads and writes of target memory: the only code that knows byte order and word size. Callers check bounds.
#pragma once

#include <mda/layout/layout.h>

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

namespace mda {

template <std::unsigned_integral T>
constexpr T in_order(T value, std::endian order) {
  if (order == std::endian::native) [[likely]]
    return value;
  if constexpr (sizeof(T) == 8) return __builtin_bswap64(value);
  if constexpr (sizeof(T) == 4) return __builtin_bswap32(value);
  if constexpr (sizeof(T) == 2) return __builtin_bswap16(value);
  return value;
}

template <std::unsigned_integral T>
T load_ordered(const uint8_t* at, std::endian order) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return in_order(value, order);
}

template <std::unsigned_integral T>
void store_ordered(uint8_t* at, T value, std::endian order) {
  value = in_order(value, order);
  std::memcpy(at, &value, sizeof value);
}

// `size` is 4 or 8. A store keeps the low bytes.
inline uint64_t load_word(const uint8_t* at, unsigned size, std::endian order) {
  if (size == 8) [[likely]]
    return load_ordered<uint64_t>(at, order);
  return load_ordered<uint32_t>(at, order);
}
inline void store_word(uint8_t* at, uint64_t value, unsigned size, std::endian order) {
  if (size == 8)
    store_ordered(at, value, order);
  else
    store_ordered(at, static_cast<uint32_t>(value), order);
}

inline uint64_t load_cell(const uint8_t* record, uint32_t cell, const Layout& layout) {
  return load_word(record + layout.cell_offset(cell), layout.word_size, layout.order);
}
inline int64_t load_signed_cell(const uint8_t* record, uint32_t cell, const Layout& layout) {
  const uint64_t word = load_cell(record, cell, layout);
  return layout.word_size == 8 ? static_cast<int64_t>(word) : static_cast<int32_t>(word);
}
inline void store_cell(uint8_t* record, uint32_t cell, uint64_t value, const Layout& layout) {
  store_word(record + layout.cell_offset(cell), value, layout.word_size, layout.order);
}

// Narrows a count; one that does not fit becomes the nearest that does.
template <std::integral To, std::integral From>
constexpr To saturate(From value) {
  if (std::in_range<To>(value)) return static_cast<To>(value);
  return value > 0 ? std::numeric_limits<To>::max() : std::numeric_limits<To>::min();
}
template <std::unsigned_integral T>
constexpr T round_up(T size, std::type_identity_t<T> unit) {
  return (size + unit - 1) / unit * unit;
}
constexpr uint64_t saturating_add(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }
constexpr uint64_t saturating_sub(uint64_t a, uint64_t b) { return a < b ? 0 : a - b; }
constexpr double share_of(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace mda
