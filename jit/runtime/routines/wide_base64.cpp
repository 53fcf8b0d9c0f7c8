// Base64 with AVX-512's lookups of bytes. A step takes 16 groups, and a mask shortens the last.
#include <immintrin.h>
#include <mda/jit/runtime/routines/base64.h>

#include <array>

namespace mda::jit {
namespace {

constexpr size_t wide_step_groups = 16;
constexpr uint8_t no_letter = 0x80;

template <size_t size, class Entry>
constexpr std::array<uint8_t, size> table_of(Entry entry) {
  std::array<uint8_t, size> table{};
  for (size_t i = 0; i < size; ++i) table[i] = static_cast<uint8_t>(entry(i));
  return table;
}

struct Alphabet {
  std::array<uint8_t, 64> letters;
  std::array<uint8_t, 128> values;

  constexpr explicit Alphabet(const char* last_two)
      : letters(table_of<64>([&](size_t i) {
          return i < 26   ? 'A' + i
                 : i < 52 ? 'a' + i - 26
                 : i < 62 ? '0' + i - 52
                          : static_cast<size_t>(last_two[i - 62]);
        })),
        values(table_of<128>([](size_t) { return no_letter; })) {
    for (uint8_t value = 0; value < 64; ++value) values[letters[value]] = value;
  }
};
constexpr Alphabet alphabets[] = {Alphabet{"+/"}, Alphabet{"-_"}};

// Between the bytes of the groups, and lanes of 32 bits that hold each group as a number.
constexpr auto to_lanes = table_of<64>([](size_t i) { return i / 4 * 3 + (i % 4 < 3 ? 2 - i % 4 : 0); });
// Each vector of bytes comes from the vector of lanes in the same place, and the next.
constexpr auto from_lanes = table_of<3 * 64>([](size_t i) { return i / 3 * 4 + 2 - i % 3 - i / 64 * 64; });

// GCC 12 warns of the intrinsics that take no mask.
constexpr __mmask64 all_bytes = UINT64_MAX;
__m512i look_up(__m512i indices, __m512i table) { return _mm512_maskz_permutexvar_epi8(all_bytes, indices, table); }
__mmask64 first_bytes(size_t count) { return _bzhi_u64(all_bytes, static_cast<unsigned>(count)); }

}  // namespace

void encode_base64_wide(const uint8_t* bytes, uint8_t* letters, size_t groups, bool for_urls) {
  const __m512i spread = _mm512_loadu_si512(to_lanes.data());
  const __m512i alphabet = _mm512_loadu_si512(alphabets[for_urls ? 1 : 0].letters.data());
  const __m512i first_bits = _mm512_set1_epi64(0x2026'2c32'0006'0c12);  // of each letter, in a pair of lanes
  const auto step = [&](size_t done, size_t count) {
    const __m512i lanes = look_up(spread, _mm512_maskz_loadu_epi8(first_bytes(3 * count), bytes + 3 * done));
    const __m512i values = _mm512_maskz_multishift_epi64_epi8(all_bytes, first_bits, lanes);
    _mm512_mask_storeu_epi8(letters + 4 * done, first_bytes(4 * count), look_up(values, alphabet));
  };
  size_t done = 0;
  for (; done + wide_step_groups < groups; done += wide_step_groups) step(done, wide_step_groups);
  step(done, groups - done);
}

size_t decode_base64_wide(const uint8_t* letters, uint8_t* bytes, size_t groups, bool for_urls) {
  const uint8_t* table = alphabets[for_urls ? 1 : 0].values.data();
  const __m512i low = _mm512_loadu_si512(table), high = _mm512_loadu_si512(table + 64);
  const __m512i gather = _mm512_loadu_si512(from_lanes.data());
  // Sets the top bit in `bad` of each byte that is no letter.
  const auto as_lanes = [&](__m512i read, __m512i& bad) {
    const __m512i values = _mm512_permutex2var_epi8(low, read, high);
    bad = _mm512_or_si512(bad, _mm512_or_si512(values, read));
    const __m512i pairs = _mm512_maddubs_epi16(values, _mm512_set1_epi16(1 << 8 | 1 << 6));
    return _mm512_madd_epi16(pairs, _mm512_set1_epi32(1 << 16 | 1 << 12));
  };
  // Beyond the mask it reads zeros, which are no letters.
  const auto step = [&](size_t done, size_t count) {
    __m512i marks = _mm512_setzero_si512();
    const __m512i lanes = as_lanes(_mm512_maskz_loadu_epi8(first_bytes(4 * count), letters + 4 * done), marks);
    const __mmask64 bad = _mm512_movepi8_mask(marks);
    const auto store = [&](size_t good) {
      _mm512_mask_storeu_epi8(bytes + 3 * done, first_bytes(3 * good), look_up(gather, lanes));
      return good;
    };
    return bad == 0 ? store(wide_step_groups) : store(_tzcnt_u64(bad) / 4);
  };
  size_t done = 0;
  // Four steps fill three stores, which need no mask.
  for (; done + 4 * wide_step_groups < groups; done += 4 * wide_step_groups) {
    __m512i lanes[4], marks = _mm512_setzero_si512();
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) lanes[i] = as_lanes(_mm512_loadu_si512(letters + 4 * done + 64 * i), marks);
    if (_mm512_movepi8_mask(marks) != 0) break;
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; ++i)
      _mm512_storeu_si512(bytes + 3 * done + 64 * i,
                          _mm512_permutex2var_epi8(lanes[i], _mm512_loadu_si512(&from_lanes[64 * i]), lanes[i + 1]));
  }
  for (; done + wide_step_groups < groups; done += wide_step_groups)
    if (const size_t good = step(done, wide_step_groups); good < wide_step_groups) return done + good;
  return done + step(done, groups - done);
}

}  // namespace mda::jit
