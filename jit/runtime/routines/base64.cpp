// A step takes eight groups, each in a lane of 32 bits. The last step works on a padded copy.
#include <hwy/highway.h>
#include <mda/jit/runtime/routines/base64.h>
#include <mda/jit/runtime/routines/processor.h>

#include <cstring>

namespace mda::jit {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t step_groups = 8;
constexpr hn::FixedTag<uint32_t, step_groups> group_lanes;
constexpr hn::FixedTag<int8_t, 4 * step_groups> letter_lanes;
constexpr hn::Half<decltype(letter_lanes)> half_lanes;
using Letters = hn::Vec<decltype(letter_lanes)>;

[[gnu::always_inline]] inline Letters all(int value) { return hn::Set(letter_lanes, static_cast<int8_t>(value)); }

struct LastLetters {
  explicit LastLetters(bool for_urls) : of_62(all(for_urls ? '-' : '+')), of_63(all(for_urls ? '_' : '/')) {}
  Letters of_62, of_63;
};

// The bits of each group that `mask` picks once they have moved left by `distance`.
template <int distance, class Groups>
Groups moved_bits(Groups groups, uint32_t mask) {
  if constexpr (distance >= 0)
    return hn::ShiftLeft<distance>(groups) & hn::Set(group_lanes, mask);
  else
    return hn::ShiftRight<-distance>(groups) & hn::Set(group_lanes, mask);
}

// Reads four bytes beyond its groups.
[[gnu::always_inline]] inline void encode_step(const uint8_t* bytes, uint8_t* out, const LastLetters& last) {
  alignas(16) static constexpr int8_t spread[] = {2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1};
  const auto* in = reinterpret_cast<const int8_t*>(bytes);
  const Letters halves = hn::Combine(letter_lanes, hn::LoadU(half_lanes, in + 12), hn::LoadU(half_lanes, in));
  const auto groups = hn::BitCast(group_lanes, hn::TableLookupBytesOr0(halves, hn::LoadDup128(letter_lanes, spread)));
  const Letters values =
      hn::BitCast(letter_lanes, moved_bits<-18>(groups, 0x3f) | moved_bits<-4>(groups, 0x3f00) |
                                    moved_bits<10>(groups, 0x3f0000) | moved_bits<24>(groups, 0x3f000000));
  Letters letters = values + hn::IfThenElse(values < all(26), all('A'),
                                            hn::IfThenElse(values < all(52), all('a' - 26), all('0' - 52)));
  letters = hn::IfThenElse(values == all(62), last.of_62, hn::IfThenElse(values == all(63), last.of_63, letters));
  hn::StoreU(letters, letter_lanes, reinterpret_cast<int8_t*>(out));
}

// Writes, and counts, the groups before the first bad letter.
[[gnu::always_inline]] inline size_t decode_step(const uint8_t* in, uint8_t* bytes, const LastLetters& last) {
  alignas(16) static constexpr int8_t gather[] = {2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1};
  const Letters letters = hn::LoadU(letter_lanes, reinterpret_cast<const int8_t*>(in));
  Letters values =
      hn::IfThenElse(letters == last.of_62, all(62), hn::IfThenElse(letters == last.of_63, all(63), all(-1)));
  const auto take_range = [&](char first, char end, int first_value) {
    const auto is_within = hn::And(letters > all(first - 1), letters < all(end + 1));
    values = hn::IfThenElse(is_within, letters + all(first_value - first), values);
  };
  take_range('A', 'Z', 0);
  take_range('a', 'z', 26);
  take_range('0', '9', 52);
  const auto lanes = hn::BitCast(group_lanes, values);
  const auto groups = moved_bits<18>(lanes, 0xfc0000) | moved_bits<4>(lanes, 0x3f000) | moved_bits<-10>(lanes, 0xfc0) |
                      moved_bits<-24>(lanes, 0x3f);
  alignas(32) int8_t packed[4 * step_groups];
  hn::Store(hn::TableLookupBytesOr0(hn::BitCast(letter_lanes, groups), hn::LoadDup128(letter_lanes, gather)),
            letter_lanes, packed);
  if (const intptr_t bad = hn::FindFirstTrue(letter_lanes, values < all(0)); bad >= 0) {
    const auto good = static_cast<size_t>(bad) / 4;
    for (size_t i = 0; i < good; ++i) std::memcpy(bytes + 3 * i, packed + 3 * i + i / 4 * 4, 3);
    return good;
  }
  std::memcpy(bytes, packed, 12);
  std::memcpy(bytes + 12, packed + 16, 12);
  return step_groups;
}

}  // namespace

void encode_base64(const uint8_t* bytes, uint8_t* letters, size_t groups, bool for_urls) {
  if (uses_avx512) return encode_base64_wide(bytes, letters, groups, for_urls);
  const LastLetters last{for_urls};
  size_t done = 0;
  for (; done + step_groups + 2 <= groups; done += step_groups) encode_step(bytes + 3 * done, letters + 4 * done, last);
  for (; done < groups; done += step_groups) {
    const size_t count = groups - done < step_groups ? groups - done : step_groups;
    uint8_t padded[4 * step_groups] = {};
    std::memcpy(padded, bytes + 3 * done, 3 * count);
    encode_step(padded, padded, last);
    std::memcpy(letters + 4 * done, padded, 4 * count);
  }
}

size_t decode_base64(const uint8_t* letters, uint8_t* bytes, size_t groups, bool for_urls) {
  if (uses_avx512) return decode_base64_wide(letters, bytes, groups, for_urls);
  const LastLetters last{for_urls};
  size_t done = 0;
  for (; done + step_groups <= groups; done += step_groups)
    if (const size_t good = decode_step(letters + 4 * done, bytes + 3 * done, last); good < step_groups)
      return done + good;
  uint8_t padded[4 * step_groups] = {};
  std::memcpy(padded, letters + 4 * done, 4 * (groups - done));
  return done + decode_step(padded, bytes + 3 * done, last);
}

}  // namespace mda::jit
