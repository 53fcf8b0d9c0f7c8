// Floating point and big integers.
#include <mda/jit/runtime/natives/routines.h>
#include <mda/jit/runtime/routines/floating.h>
#include <mda/jit/runtime/routines/modular_power.h>

#include <cmath>
#include <cstring>

namespace mda::jit {
namespace {

// BigInteger's magnitudes are big-endian arrays of 32-bit words. Multiplying 64-bit limbs takes a quarter of the steps.
using Limbs = std::vector<uint64_t>;
__extension__ using DoubleLimb = unsigned __int128;

void to_limbs(const uint32_t* words, size_t count, Limbs& limbs) {
  limbs.resize((count + 1) / 2);
  for (size_t i = 0; i < count / 2; ++i) limbs[i] = uint64_t{words[count - 2 - 2 * i]} << 32 | words[count - 1 - 2 * i];
  if (count % 2 != 0) limbs.back() = words[0];
}

void to_words(const uint64_t* limbs, uint32_t* words, size_t count) {
  for (size_t i = 0; i < count; ++i) words[count - 1 - i] = static_cast<uint32_t>(limbs[i / 2] >> 32 * (i % 2));
}

// Adds factor * limbs to as many limbs at `sum`, and returns the carry.
uint64_t multiply_add(uint64_t* sum, const Limbs& limbs, uint64_t factor) {
  uint64_t carry = 0;
  for (const uint64_t limb : limbs) {
    const DoubleLimb partial = DoubleLimb{factor} * limb + *sum + carry;
    *sum++ = static_cast<uint64_t>(partial);
    carry = static_cast<uint64_t>(partial >> 64);
  }
  return carry;
}

// The result lasts until the next call.
Limbs& multiply_words(Array* x, size_t x_count, Array* y, size_t y_count) {
  thread_local Limbs a, b, product;
  to_limbs(x->data<uint32_t>(), x_count, a);
  to_limbs(y->data<uint32_t>(), y_count, b);
  if (a.size() > b.size()) a.swap(b);
  product.assign(a.size() + b.size(), 0);
  for (size_t i = 0; i < a.size(); ++i) product[i + b.size()] = multiply_add(&product[i], b, a[i]);
  return product;
}

Array* multiply_into(Array* x, uint32_t x_count, Array* y, uint32_t y_count, Array* out) {
  const auto count = static_cast<int32_t>(x_count + y_count);
  if (!out || out->length < count) out = runtime().heap().new_array(known<"[I">(), count);
  to_words(multiply_words(x, x_count, y, y_count).data(), out->data<uint32_t>(), x_count + y_count);
  return out;
}

// x * y / 2^(32 count) modulo `modulus`, where count is even and `inverse` is -1 / modulus modulo 2^64.
Array* montgomery_multiply(Array* x, Array* y, Array* modulus, uint32_t count, uint64_t inverse, Array* out) {
  thread_local Limbs n;
  to_limbs(modulus->data<uint32_t>(), count, n);
  Limbs& sum = multiply_words(x, count, y, count);
  uint64_t* high = &sum[n.size()];
  DoubleLimb carry = 0;
  for (size_t i = 0; i < n.size(); ++i, carry >>= 64) {
    carry += multiply_add(&sum[i], n, sum[i] * inverse);
    high[i] = static_cast<uint64_t>(carry += high[i]);
  }
  while (carry != 0 ||
         !std::lexicographical_compare(sum.rbegin(), sum.rbegin() + std::ssize(n), n.rbegin(), n.rend())) {
    DoubleLimb borrow = 0;
    for (size_t i = 0; i < n.size(); ++i) {
      const DoubleLimb difference = DoubleLimb{high[i]} - n[i] - borrow;
      high[i] = static_cast<uint64_t>(difference);
      borrow = difference >> 127;
    }
    carry -= borrow;
  }
  to_words(high, out->data<uint32_t>(), count);
  return out;
}

// Below this size, setting libcrypto to work takes longer than it saves.
Object* odd_modular_power(Object* base, Object* exponent, Object* modulus) {
  constexpr size_t fewest_words = 8;
  static constexpr Literal big_integer = "java/math/BigInteger";
  const auto magnitude = [](Object* number) {
    return Magnitude{known_field<Array*, big_integer, "mag">(number)->elements<uint32_t>()};
  };
  if (magnitude(modulus).size() < fewest_words)
    return call_original<big_integer, "oddModPow", Object*>(base, exponent, modulus);
  const std::array operands{magnitude(base), magnitude(exponent), magnitude(modulus)};  // which pins the arrays
  const auto words = blocking([&] { return modular_power(operands[0], operands[1], operands[2]); });
  Array* array = runtime().heap().new_array(known<"[I">(), static_cast<int32_t>(words.size()));
  std::copy(words.begin(), words.end(), array->data<uint32_t>());
  return construct(big_integer.text, "(I[I)", 1, array);
}

}  // namespace

void add_math_natives(Natives& natives) {
  natives.in("java/lang/Float")
      .leaf("floatToRawIntBits", [](float value) { return std::bit_cast<int32_t>(value); })
      .leaf("intBitsToFloat", [](int32_t bits) { return std::bit_cast<float>(bits); });
  natives.in("java/lang/Double")
      .leaf("doubleToRawLongBits", [](double value) { return std::bit_cast<int64_t>(value); })
      .leaf("longBitsToDouble", [](int64_t bits) { return std::bit_cast<double>(bits); });
  // HotSpot replaces just these by routines that, like libm's, are all but correctly rounded.
  natives.in("java/lang/Math")
      .leaf("sin", [](double x) { return std::sin(x); })
      .leaf("cos", [](double x) { return std::cos(x); })
      .leaf("tan", [](double x) { return std::tan(x); })
      .leaf("exp", [](double x) { return std::exp(x); })
      .leaf("log", [](double x) { return std::log(x); })
      .leaf("log10", [](double x) { return decimal_logarithm(x); })
      .leaf("pow", [](double x, double y) { return java_power(x, y); })
      .leaf("fma(DDD)", [](double a, double b, double c) { return std::fma(a, b, c); })
      .leaf("fma(FFF)", [](float a, float b, float c) { return std::fma(a, b, c); })
      // The JDK's divides.
      .wrap("multiplyExact(JJ)",
            [](int64_t a, int64_t b) {
              int64_t product = 0;
              return !__builtin_mul_overflow(a, b, &product)
                         ? product
                         : call_original<"java/lang/Math", "multiplyExact(JJ)", int64_t>(a, b);
            })
      .leaf("multiplyHigh", [](int64_t a, int64_t b) {
        return static_cast<int64_t>(static_cast<DoubleLimb>(a) * static_cast<DoubleLimb>(b) >> 64);
      });
  natives.in("java/math/BigInteger")
      .wrap("oddModPow",
            [](Object* base, Object* exponent, Object* modulus) { return odd_modular_power(base, exponent, modulus); })
      .add("implMultiplyToLen", [](Array* x, uint32_t x_count, Array* y, uint32_t y_count,
                                   Array* out) { return multiply_into(x, x_count, y, y_count, out); })
      .add("implSquareToLen",
           [](Array* x, uint32_t count, Array* out) { return multiply_into(x, count, x, count, out); })
      .leaf("implMontgomeryMultiply",
            [](Array* x, Array* y, Array* modulus, uint32_t count, uint64_t inverse, Array* out) {
              return montgomery_multiply(x, y, modulus, count, inverse, out);
            })
      .leaf("implMontgomerySquare", [](Array* x, Array* modulus, uint32_t count, uint64_t inverse,
                                       Array* out) { return montgomery_multiply(x, x, modulus, count, inverse, out); })
      .leaf("implMulAdd", [](Array* out, Array* in, int32_t offset, int32_t count, uint32_t factor) {
        uint32_t* word = out->data<uint32_t>() + out->length - offset;
        uint64_t carry = 0;
        while (count-- > 0) {
          carry += uint64_t{in->data<uint32_t>()[count]} * factor + *--word;
          *word = static_cast<uint32_t>(carry);
          carry >>= 32;
        }
        return static_cast<uint32_t>(carry);
      });
}

}  // namespace mda::jit
