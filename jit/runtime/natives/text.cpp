// String natives, and the loops under String and Arrays that HotSpot also replaces. Their callers check the ranges.
#include <mda/jit/runtime/natives/native.h>

#include <cstring>

namespace mda::jit {
namespace {

uint64_t word_at(const void* address) {
  uint64_t word;
  std::memcpy(&word, address, sizeof word);
  return word;
}

// The offset of the first byte that differs, or `size`.
size_t first_difference(const uint8_t* a, const uint8_t* b, size_t size) {
  size_t at = 0;
  for (; at + 8 <= size; at += 8)
    if (const uint64_t different = word_at(a + at) ^ word_at(b + at))
      return at + static_cast<size_t>(std::countr_zero(different)) / 8;
  while (at < size && a[at] == b[at]) ++at;
  return at;
}

// An array is padded with zeros, so a short one is compared in whole words.
bool has_same_bytes(Array& a, Array& b) {
  constexpr size_t longest_inline = 32;
  const auto size = static_cast<size_t>(a.length);
  if (a.length != b.length) return false;
  if (size > longest_inline) return std::memcmp(a.data<char>(), b.data<char>(), size) == 0;
  for (size_t at = 0; at < size; at += word_size)
    if (word_at(a.data<char>() + at) != word_at(b.data<char>() + at)) return false;
  return true;
}

int32_t hash_latin1(std::span<const uint8_t> text) {
  constexpr uint32_t p1 = 31, p2 = p1 * p1, p3 = p2 * p1, p4 = p3 * p1;
  uint32_t hash = 0;
  size_t at = 0;
  for (; at + 4 <= text.size(); at += 4)
    hash = hash * p4 + text[at] * p3 + text[at + 1] * p2 + text[at + 2] * p1 + text[at + 3];
  for (; at < text.size(); ++at) hash = hash * p1 + text[at];
  return static_cast<int32_t>(hash);
}

// Blocks of a fixed size are what lets the compiler use vectors at -O2.
constexpr size_t text_block = 16;

// Copies until a unit is past `limit`, and returns how many it copied.
size_t narrow_units(const char16_t* __restrict source, uint8_t* __restrict target, size_t count, char16_t limit) {
  size_t at = 0;
  for (; at + text_block <= count; at += text_block) {
    char16_t all = 0;
    for (size_t i = 0; i < text_block; ++i) all |= source[at + i];
    if (all > limit) break;
    for (size_t i = 0; i < text_block; ++i) target[at + i] = static_cast<uint8_t>(source[at + i]);
  }
  for (; at < count && source[at] <= limit; ++at) target[at] = static_cast<uint8_t>(source[at]);
  return at;
}

void widen_units(const uint8_t* __restrict source, char16_t* __restrict target, size_t count) {
  size_t at = 0;
  for (; at + text_block <= count; at += text_block)
    for (size_t i = 0; i < text_block; ++i) target[at + i] = source[at + i];
  for (; at < count; ++at) target[at] = source[at];
}

bool has_high_bit(std::span<const uint8_t> bytes) {
  uint64_t all = 0;
  size_t at = 0;
  for (; at + 8 <= bytes.size(); at += 8) all |= word_at(&bytes[at]);
  for (; at < bytes.size(); ++at) all |= bytes[at];
  return (all & 0x8080808080808080) != 0;
}

bool in_range(const Array* array, int32_t offset, int32_t count) {
  return array && (offset | count) >= 0 && count <= array->length - offset;
}

int32_t index_in(Array* array, const void* found) {
  return found ? static_cast<int32_t>(static_cast<const char*>(found) - array->data<char>()) : -1;
}

}  // namespace

void add_string_natives(Natives& natives) {
  natives.in("java/lang/String").add("intern", [](String* self) { return intern(self); });
  natives.in("java/lang/StringUTF16")
      .no_op("isBigEndian")
      .until(21)
      .wrap("compress([CI[BII)", [](Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
        if (!in_range(source, from, count) || !in_range(target, to, count))
          return call<int32_t>(original<"java/lang/StringUTF16", "compress([CI[BII)">(), source, from, target, to,
                               count);
        const auto units = static_cast<size_t>(count);
        const size_t copied = narrow_units(source->data<char16_t>() + from, target->data<uint8_t>() + to, units, 0xff);
        return copied == units || runtime().release() >= 21 ? static_cast<int32_t>(copied) : 0;
      });
  natives.in("java/lang/StringLatin1")
      .leaf("equals", [](Array* a, Array* b) { return has_same_bytes(*a, *b); })
      .leaf("hashCode", [](Array* value) { return hash_latin1(value->elements<uint8_t>()); })
      .leaf("compareTo([B[BII)",
            [](Array* a, Array* b, int32_t a_length, int32_t b_length) {
              const auto common = static_cast<size_t>(std::min(a_length, b_length));
              const size_t at = first_difference(a->data<uint8_t>(), b->data<uint8_t>(), common);
              return at < common ? a->data<uint8_t>()[at] - b->data<uint8_t>()[at] : a_length - b_length;
            })
      .leaf("indexOfChar",
            [](Array* value, uint32_t wanted, int32_t from, int32_t end) {
              if (wanted > 0xff || from >= end) return -1;
              return index_in(value, std::memchr(value->data<char>() + from, static_cast<int>(wanted),
                                                 static_cast<size_t>(end - from)));
            })
      .leaf("indexOf([BI[BII)",
            [](Array* value, int32_t length, Array* wanted, uint32_t wanted_length, int32_t from) {
              if (from >= length) return -1;
              return index_in(value, memmem(value->data<char>() + from, static_cast<size_t>(length - from),
                                            wanted->data<char>(), wanted_length));
            })
      .wrap("inflate([BI[CII)", [](Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
        if (in_range(source, from, count) && in_range(target, to, count))
          widen_units(source->data<uint8_t>() + from, target->data<char16_t>() + to, static_cast<size_t>(count));
        else
          call<void>(original<"java/lang/StringLatin1", "inflate([BI[CII)">(), source, from, target, to, count);
      });
  natives.in("java/lang/StringCoding")
      .leaf("hasNegatives",
            [](Array* bytes, int32_t from, int32_t count) {
              return count > 0 && has_high_bit({bytes->data<uint8_t>() + from, static_cast<size_t>(count)});
            })
      .leaf("implEncodeAsciiArray", [](Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
        const auto units = static_cast<size_t>(std::max(count, 0));
        return static_cast<int32_t>(
            narrow_units(source->data<char16_t>() + from, target->data<uint8_t>() + to, units, 0x7f));
      });
  natives.in("jdk/internal/util/ArraysSupport")
      .leaf("vectorizedMismatch",
            [](Object* a, uint64_t a_offset, Object* b, uint64_t b_offset, uint32_t count, int32_t size_log2) {
              const size_t size = size_t{count} << size_log2;
              const size_t at = first_difference(from_address<uint8_t>(to_bits(a) + a_offset),
                                                 from_address<uint8_t>(to_bits(b) + b_offset), size);
              return at < size ? static_cast<int32_t>(at >> size_log2)
                               : ~0;  // the complement of how many are left to compare
            });
}

}  // namespace mda::jit
