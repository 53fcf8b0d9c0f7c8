// Float and double arithmetic, comparisons and conversions on NaN, infinities, signed zeros and values out of range.
public class FloatMath {
  static final double[] EDGES = {0.0, -0.0, 1, -1, 0.5, -0.5, 2.5, -7.75, 0.1, 16777217, 2147483647.5, 2147483648.0,
      -2147483648.5, -2147483649.0, 9.3e18, -9.3e18, 1e300, Double.MIN_VALUE, Float.MIN_VALUE, Double.MAX_VALUE,
      Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

  static long bits(double value) { return Double.doubleToLongBits(value); }
  static long bits(float value) { return Float.floatToIntBits(value); }

  static long apply(int op, double a, double b) {
    float x = (float) a;
    float y = (float) b;
    switch (op) {
      case 0: return bits(a + b) + bits(x + y);
      case 1: return bits(a - b) + bits(x - y);
      case 2: return bits(a * b) + bits(x * y);
      case 3: return bits(a / b) + bits(x / y);
      case 4: return bits(a % b) + bits(x % y);
      case 5: return bits(-a) + bits(-x) + bits(0.0 - b) * 3 + bits(0f - y) * 5;
      case 6: return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a == b ? 16 : 0);
      case 7: return (!(a < b) ? 1 : 0) | (!(a >= b) ? 2 : 0) | (a != b ? 4 : 0) | (a != a ? 8 : 0) | (b == b ? 16 : 0);
      case 8: return (x < y ? 1 : 0) | (x <= y ? 2 : 0) | (x > y ? 4 : 0) | (x >= y ? 8 : 0) | (x == y ? 16 : 0);
      case 9: return (!(x > y) ? 1 : 0) | (!(x <= y) ? 2 : 0) | (x != y ? 4 : 0) | (0 < x ? 8 : 0) | (y == 0 ? 16 : 0);
      case 10: return (int) a * 3L + (int) y;
      case 11: return (long) a * 3 + (long) y;
      case 12: return (byte) a + (short) b * 3 + (char) x * 5;
      case 13: return bits((double) (long) a) + bits((float) (long) b) + bits((float) (int) a) + bits((double) (int) b);
      case 14:
        return bits(a + 0.0) + bits(a * 0.0) * 3 + bits(a * 1.0) * 5 + bits(a - a) * 7 + bits(a / 3) + bits(b / 2);
      case 15: return bits(x * 2f + 1f) + bits(y * 0f) + bits((double) x) + bits(a * b + a);
      case 16: return bits(Math.min(a, b)) + bits(Math.max(a, b)) * 3 + bits(Math.min(x, y)) + bits(Math.max(x, y)) * 3;
      case 17: return bits(Math.abs(a)) + bits(Math.abs(x)) + bits(Math.sqrt(b));
      default: return bits(Math.floor(a)) + bits(Math.ceil(a)) * 3 + bits(Math.rint(b)) + Math.round(a) + Math.round(y);
    }
  }

  public static void main(String[] args) {
    for (int op = 0; op <= 18; op++) {
      long hash = 0;
      for (double a : EDGES) {
        for (double b : EDGES) hash = hash * 1000003 + apply(op, a, b) + (hash >>> 40);
      }
      System.out.println(hash);
    }
    // Next to a multiple of the divisor, the quotient may round up to an integer.
    long remainders = 0;
    for (int i = 1; i < 500; i++) {
      double divisor = Math.scalb(0.1 * i, i % 3 == 0 ? -1040 : 0), multiple = divisor * ((1L << i % 56) + i);
      for (double a : new double[] {multiple, Math.nextDown(multiple), -Math.nextUp(multiple)})
        remainders = remainders * 1000003 + bits(a % divisor) + bits((float) a % (float) -divisor);
    }
    System.out.println(remainders);
    double nan = Double.NaN;
    double huge = 1e30;
    System.out.println((int) nan);
    System.out.println((long) huge);
    System.out.println((int) -huge);
    System.out.println(nan < huge);
    System.out.println(nan >= huge);
  }
}
