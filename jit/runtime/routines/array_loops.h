// Vector loops that search, compare, hash, convert and fill. None reads or writes outside the range that it is given.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mda::jit {

// Each returns an index, which is `count` if there is no such place. A unit of text is a uint8_t or a uint16_t.
template <class A, class B>  // B is no wider than A
size_t first_difference(const A* a, const B* b, size_t count);
template <class Unit>
size_t first_above(const Unit* text, size_t count, Unit limit);
size_t first_equal(const uint8_t* text, size_t count, uint8_t wanted);
size_t first_equal(const uint16_t* text, size_t count, uint16_t wanted);
template <class Unit, class PatternUnit>  // the pattern is not empty
size_t first_match(const Unit* text, size_t count, const PatternUnit* pattern, size_t pattern_count);

// As Java's hashCode methods do: for each element, hash = 31 * hash + element.
template <class T>
uint32_t polynomial_hash(const T* elements, size_t count, uint32_t hash);

// The ranges must not overlap.
template <class From, class To>
void convert_units(const From* source, To* target, size_t count);

template <class Unsigned>
void fill_elements(Unsigned* first, size_t count, Unsigned value);

// Of each element, which need not be aligned.
template <class Unsigned>
void reverse_bytes_of_each(char* elements, size_t count);

// `out` may be `in`.
void xor_bytes(const uint8_t* in, const uint8_t* mask, uint8_t* out, size_t count);

}  // namespace mda::jit
