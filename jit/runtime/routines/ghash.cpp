// Computed as POLYVAL of the reversed bytes, which needs no reversal of bits: see RFC 8452, appendix A.
#include <hwy/highway.h>
#include <mda/jit/runtime/routines/ghash.h>

namespace mda::jit {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::Full128<uint64_t> word_lanes;
using Polynomial = hn::Vec<decltype(word_lanes)>;

// The terms of x^127, x^126 and x^121 in the modulus, which also has x^128 and 1.
constexpr uint64_t modulus_high = 0xc2ULL << 56;

Polynomial from_words(uint64_t high, uint64_t low) {
  return hn::InterleaveLower(word_lanes, hn::Set(word_lanes, low), hn::Set(word_lanes, high));
}

Polynomial from_block(const uint8_t* block) {
  alignas(16) static constexpr uint8_t reversed[] = {15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
  const hn::Full128<uint8_t> bytes;
  return hn::BitCast(word_lanes, hn::TableLookupBytes(hn::LoadU(bytes, block), hn::Load(bytes, reversed)));
}

// A sum of products, which are reduced only once.
class Products {
 public:
  Products& add(Polynomial a, Polynomial b) {
    const Polynomial swapped = hn::Shuffle01(b);
    low_ = low_ ^ hn::CLMulLower(a, b);
    middle_ = middle_ ^ hn::CLMulLower(a, swapped) ^ hn::CLMulUpper(a, swapped);
    high_ = high_ ^ hn::CLMulUpper(a, b);
    return *this;
  }

  // Divides by x^128, a word at a time, as Montgomery's reduction does.
  Polynomial reduced() const {
    const auto fold = [](Polynomial value) {
      return hn::Shuffle01(value) ^ hn::CLMulLower(value, hn::Set(word_lanes, modulus_high));
    };
    return fold(fold(low_) ^ middle_) ^ high_;
  }

 private:
  Polynomial low_ = hn::Zero(word_lanes), middle_ = low_, high_ = low_;
};

}  // namespace

void update_ghash(uint64_t* state, const uint64_t* key, const uint8_t* blocks, size_t count) {
  constexpr size_t block_bytes = 16, stride = 8;
  const uint64_t carry = key[0] >> 63;
  Polynomial powers[stride];  // of the key times x, from the first on
  powers[0] = from_words((key[0] << 1 | key[1] >> 63) ^ (modulus_high & -carry), key[1] << 1 | carry);
  Polynomial hash = from_words(state[0], state[1]);
  if (count >= 2 * stride) {
    for (size_t i = 1; i < stride; ++i) powers[i] = Products{}.add(powers[(i - 1) / 2], powers[i / 2]).reduced();
    for (; count >= stride; count -= stride, blocks += stride * block_bytes) {
      Products sum;
      for (size_t i = 1; i < stride; ++i) sum.add(from_block(blocks + i * block_bytes), powers[stride - 1 - i]);
      hash = sum.add(hash ^ from_block(blocks), powers[stride - 1]).reduced();
    }
  }
  for (; count > 0; --count, blocks += block_bytes)
    hash = Products{}.add(hash ^ from_block(blocks), powers[0]).reduced();
  hn::StoreU(hn::Shuffle01(hash), word_lanes, state);
}

}  // namespace mda::jit
