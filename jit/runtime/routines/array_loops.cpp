// Searches are written with Highway. The other loops are plain, and left to the compiler's vectorizer.
#include <hwy/highway.h>
#include <mda/jit/runtime/routines/array_loops.h>

#include <array>
#include <cstring>

namespace mda::jit {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// `test(lanes, at)` gives a mask for the elements from `at` on. What a vector leaves over goes to narrower ones.
template <class T, size_t width = hn::MaxLanes(hn::ScalableTag<T>{}), class Test>
[[gnu::always_inline]] inline size_t first_where(size_t at, size_t count, Test test) {
  const hn::CappedTag<T, width> lanes;
  if constexpr (width == hn::MaxLanes(hn::ScalableTag<T>{}))
    while (at + 2 * width <= count && hn::AllFalse(lanes, hn::Or(test(lanes, at), test(lanes, at + width))))
      at += 2 * width;
  for (; at + width <= count; at += width)
    if (const intptr_t lane = hn::FindFirstTrue(lanes, test(lanes, at)); lane >= 0)
      return at + static_cast<size_t>(lane);
  if constexpr (width > 1)
    return first_where<T, (width > 4 ? width / 4 : 1)>(at, count, test);
  else
    return count;
}

template <class Lanes, class T>
auto load_widened(Lanes lanes, const T* units) {
  if constexpr (sizeof(T) == sizeof(hn::TFromD<Lanes>))
    return hn::LoadU(lanes, units);
  else
    return hn::PromoteTo(lanes, hn::LoadU(hn::Rebind<T, Lanes>{}, units));
}

constexpr size_t hash_block = 32;
// 31 to the powers from hash_block down to 0.
constexpr auto falling_powers = [] {
  std::array<uint32_t, hash_block + 1> powers{};
  powers[hash_block] = 1;
  for (size_t i = hash_block; i > 0; --i) powers[i - 1] = 31 * powers[i];
  return powers;
}();

// Of at most hash_block elements.
template <class T>
uint32_t hash_block_of(const T* elements, size_t count, uint32_t scaled_hash) {
  const uint32_t* weights = &falling_powers[hash_block - count] + 1;
  for (size_t i = 0; i < count; ++i) scaled_hash += static_cast<uint32_t>(elements[i]) * weights[i];
  return scaled_hash;
}

}  // namespace

template <class A, class B>
size_t first_difference(const A* a, const B* b, size_t count) {
  return first_where<A>(
      0, count, [=](auto lanes, size_t at) { return hn::Ne(hn::LoadU(lanes, a + at), load_widened(lanes, b + at)); });
}
template size_t first_difference(const uint8_t*, const uint8_t*, size_t);
template size_t first_difference(const uint16_t*, const uint8_t*, size_t);
template size_t first_difference(const uint16_t*, const uint16_t*, size_t);

template <class Unit>
size_t first_above(const Unit* text, size_t count, Unit limit) {
  return first_where<Unit>(
      0, count, [=](auto lanes, size_t at) { return hn::Gt(hn::LoadU(lanes, text + at), hn::Set(lanes, limit)); });
}
template size_t first_above(const uint8_t*, size_t, uint8_t);
template size_t first_above(const uint16_t*, size_t, uint16_t);

size_t first_equal(const uint16_t* text, size_t count, uint16_t wanted) {
  return first_where<uint16_t>(
      0, count, [=](auto lanes, size_t at) { return hn::Eq(hn::LoadU(lanes, text + at), hn::Set(lanes, wanted)); });
}

size_t first_equal(const uint8_t* text, size_t count, uint8_t wanted) {
  const auto* found = static_cast<const uint8_t*>(std::memchr(text, wanted, count));
  return found != nullptr ? static_cast<size_t>(found - text) : count;
}

// Few places match both ends of the pattern, and only those are compared in full.
template <class Unit, class PatternUnit>
size_t first_match(const Unit* text, size_t count, const PatternUnit* pattern, size_t pattern_count) {
  if (pattern_count > count) return count;
  const size_t last = pattern_count - 1, places = count - last;
  const auto ends_match = [=, head = Unit{pattern[0]}, tail = Unit{pattern[last]}](auto lanes, size_t at) {
    return hn::And(hn::Eq(hn::LoadU(lanes, text + at), hn::Set(lanes, head)),
                   hn::Eq(hn::LoadU(lanes, text + at + last), hn::Set(lanes, tail)));
  };
  for (size_t at = 0; (at = first_where<Unit>(at, places, ends_match)) < places; ++at)
    if (first_difference(text + at, pattern, last) == last) return at;
  return count;
}
template size_t first_match(const uint8_t*, size_t, const uint8_t*, size_t);
template size_t first_match(const uint16_t*, size_t, const uint8_t*, size_t);
template size_t first_match(const uint16_t*, size_t, const uint16_t*, size_t);

// Each column of the blocks has a hash of its own, and those are weighed at the end.
template <class T>
uint32_t polynomial_hash(const T* elements, size_t count, uint32_t hash) {
  if (count >= hash_block) {
    uint32_t columns[hash_block] = {};
    for (; count >= hash_block; count -= hash_block, elements += hash_block) {
      hash *= falling_powers[0];
#pragma GCC unroll 4  // in full, it would not be vectorized
      for (size_t i = 0; i < hash_block; ++i)
        columns[i] = columns[i] * falling_powers[0] + static_cast<uint32_t>(elements[i]);
    }
    hash = hash_block_of(columns, hash_block, hash);
  }
  return hash_block_of(elements, count, hash * falling_powers[hash_block - count]);
}
template uint32_t polynomial_hash(const int8_t*, size_t, uint32_t);
template uint32_t polynomial_hash(const uint8_t*, size_t, uint32_t);
template uint32_t polynomial_hash(const int16_t*, size_t, uint32_t);
template uint32_t polynomial_hash(const uint16_t*, size_t, uint32_t);
template uint32_t polynomial_hash(const int32_t*, size_t, uint32_t);

template <class From, class To>
void convert_units(const From* __restrict source, To* __restrict target, size_t count) {
  for (size_t i = 0; i < count; ++i) target[i] = static_cast<To>(source[i]);
}
template void convert_units(const uint8_t*, uint16_t*, size_t);
template void convert_units(const uint16_t*, uint8_t*, size_t);

template <class Unsigned>
void fill_elements(Unsigned* first, size_t count, Unsigned value) {
  const hn::ScalableTag<Unsigned> lanes;
  constexpr size_t width = hn::MaxLanes(lanes);
  if (count < width) {
    for (size_t i = 0; i < count; ++i) first[i] = value;
    return;
  }
  // Both ends overlap the aligned stores between them.
  const auto values = hn::Set(lanes, value);
  hn::StoreU(values, lanes, first);
  hn::StoreU(values, lanes, first + count - width);
#pragma GCC unroll 4
  for (size_t at = width - reinterpret_cast<uintptr_t>(first) / sizeof value % width; at + width < count; at += width)
    hn::StoreU(values, lanes, first + at);
}
template void fill_elements(uint8_t*, size_t, uint8_t);
template void fill_elements(uint16_t*, size_t, uint16_t);
template void fill_elements(uint32_t*, size_t, uint32_t);
template void fill_elements(uint64_t*, size_t, uint64_t);

template <class Unsigned>
void reverse_bytes_of_each(char* elements, size_t count) {
  for (char* end = elements + count * sizeof(Unsigned); elements != end; elements += sizeof(Unsigned)) {
    Unsigned value = 0;
    std::memcpy(&value, elements, sizeof value);
    if constexpr (sizeof value == 2) value = __builtin_bswap16(value);
    if constexpr (sizeof value == 4) value = __builtin_bswap32(value);
    if constexpr (sizeof value == 8) value = __builtin_bswap64(value);
    std::memcpy(elements, &value, sizeof value);
  }
}
template void reverse_bytes_of_each<uint16_t>(char*, size_t);
template void reverse_bytes_of_each<uint32_t>(char*, size_t);
template void reverse_bytes_of_each<uint64_t>(char*, size_t);

void xor_bytes(const uint8_t* in, const uint8_t* mask, uint8_t* out, size_t count) {
  for (size_t i = 0; i < count; ++i) out[i] = in[i] ^ mask[i];
}

}  // namespace mda::jit
