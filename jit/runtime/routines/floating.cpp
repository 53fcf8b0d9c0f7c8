// Each has a quick way for ordinary arguments, and leaves the rest to the C library.
#include <mda/jit/runtime/routines/floating.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace mda::jit {
namespace {

// A number as the sum of two doubles.
struct Pair {
  double high, low;
};

// With x = 2^k * m, log x = k log 2 - log(inverse) + log(1 + r), where r = m * inverse - 1 is small and exact.
struct LogarithmTable {
  static constexpr int index_bits = 7, fraction_bits = 52;
  static constexpr uint64_t least_m = std::bit_cast<uint64_t>(0.75);  // so that nothing cancels near 1
  static constexpr double unit = 0x1p-42;                             // sums of the high parts are then exact
  static constexpr Pair of_two{0x1.34413509f7p-2, 0x1.3fde623e2566bp-43};
  static constexpr Pair of_e{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};

  struct Row {
    double inverse;
    Pair logarithm;
  };
  std::array<Row, size_t{1} << index_bits> rows{};

  LogarithmTable() {
    for (uint64_t i = 0; i < rows.size(); ++i) {
      const double first = std::bit_cast<double>(least_m + (i << (fraction_bits - index_bits)));
      const double end = std::bit_cast<double>(least_m + ((i + 1) << (fraction_bits - index_bits)));
      const double steps = first < 1 ? 128 : 256;
      const double inverse = first == 1 || end == 1 ? 1 : std::rint(2 * steps / (first + end)) / steps;
      const long double logarithm = -std::log10(static_cast<long double>(inverse));
      const auto high = static_cast<double>(std::rint(logarithm / unit) * unit);
      rows[i] = {inverse, {high, static_cast<double>(logarithm - high)}};
    }
  }
};

}  // namespace

double truncated_remainder(double dividend, double divisor) noexcept {
  const double x = std::abs(dividend), y = std::abs(divisor), quotient = std::trunc(x / y);
  if (!(quotient < 0x1p52) || std::isinf(y)) return std::fmod(dividend, divisor);
  // The true remainder is a double, so it is not rounded. The division may have rounded up to the next integer.
  const double rest = std::fma(-quotient, y, x);
  return std::copysign(rest >= 0 ? rest : std::fma(1 - quotient, y, x), dividend);
}

double java_power(double x, double y) noexcept {
  if (y == 2) return x * x;
  if (y == 0.5 && x > 0) return std::sqrt(x);
  return std::isnan(y) || (std::isinf(y) && std::abs(x) == 1) ? std::nan("") : std::pow(x, y);  // C says 1
}

double decimal_logarithm(double x) noexcept {
  using Table = LogarithmTable;
  const auto slowly = [x] { return static_cast<double>(std::log10(static_cast<long double>(x))); };
  if (!(x >= std::numeric_limits<double>::min() && x <= std::numeric_limits<double>::max())) return slowly();
  static const Table table;
  const uint64_t bits = std::bit_cast<uint64_t>(x), above = bits - Table::least_m;
  const int64_t exponent = static_cast<int64_t>(above) >> Table::fraction_bits;
  const Table::Row& row = table.rows[(above >> (Table::fraction_bits - Table::index_bits)) % table.rows.size()];
  const double m = std::bit_cast<double>(bits - (static_cast<uint64_t>(exponent) << Table::fraction_bits));
  const double k = static_cast<double>(exponent), r = std::fma(m, row.inverse, -1), square = r * r;

  // The series of log(1 + r) - r.
  const double upper = std::fma(std::fma(r, 1.0 / 9, -1.0 / 8), square, std::fma(r, 1.0 / 7, -1.0 / 6));
  const double middle = std::fma(upper, square, std::fma(r, 1.0 / 5, -1.0 / 4));
  const double series = square * std::fma(middle, square, std::fma(r, 1.0 / 3, -1.0 / 2));

  const double whole = std::fma(k, Table::of_two.high, row.logarithm.high);
  const double linear = r * Table::of_e.high, high = whole + linear;
  const double rounded_off = (whole - high + linear) + std::fma(r, Table::of_e.high, -linear);
  const double low_parts = std::fma(r, Table::of_e.low, std::fma(k, Table::of_two.low, row.logarithm.low));
  const double low = std::fma(series, Table::of_e.high, rounded_off + low_parts);
  // Near the middle between two doubles, the error could decide.
  const double error = high * 0x1p-59, result = high + (low + error);
  return result == high + (low - error) ? result : slowly();
}

}  // namespace mda::jit
