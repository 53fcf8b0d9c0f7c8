// Calls with more integer and floating-point arguments than there are registers, permuted on the way.
public class ManyArguments {
  interface Sink {
    double take(int a, double b, long c, float d, Object e, int f, double g, long h, float i, byte j, double k, char l,
        double m, short n, float o, boolean p, double q, long r, double s, double t);
  }

  static class Weigher implements Sink {
    final long bias;

    Weigher(int a, int b, int c, int d, int e, int f, int g, long h) {
      bias = ints(h > 0 ? a : b, b, c, d, e, f, g, 1, 2, 3);
    }

    public double take(int a, double b, long c, float d, Object e, int f, double g, long h, float i, byte j, double k,
        char l, double m, short n, float o, boolean p, double q, long r, double s, double t) {
      return bias + a + 2 * b + 3 * c + 4 * d + (e == null ? 5 : 6) + 7 * f + 8 * g + 9 * h + 10 * i + 11 * j + 12 * k
          + 13 * l + 14 * m + 15 * n + 16 * o + (p ? 17 : 18) + 19 * q + 20 * r + 21 * s + 22 * t;
    }
  }

  static long ints(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
    return (((((((((a * 31L + b) * 31 + c) * 31 + d) * 31 + e) * 31 + f) * 31 + g) * 31 + h) * 31 + i) & 0xffff) + j;
  }

  static long rotate(int depth, long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    return depth == 0 ? a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i
                      : rotate(depth - 1, i, a, b, c, d, e, f, g, h) * 3 + h - a;
  }

  static double reverse(int depth, double a, double b, double c, double d, double e, double f, double g, double h,
      double i, float j, double k) {
    return depth == 0 ? a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k
                      : reverse(depth - 1, k, i, h, g, f, e, d, c, b, j + 1, a) + i;
  }

  public static void main(String[] args) {
    Sink[] sinks = {new Weigher(1, 2, 3, 4, 5, 6, 7, 8), new Weigher(8, 7, 6, 5, 4, 3, 2, -1){},
        new Weigher(0, 0, 0, 0, 0, 0, 1, 1){}};
    long whole = 0;
    double real = 0;
    for (int i = 0; i < 12000; i++) {
      whole += ints(i, 1, i + 2, 3, i + 4, 5, i + 6, 7, i + 8, -9) + rotate(i % 5, 1, i, 3, 4, 1L << 40, 6, 7, -i, 9);
      real += reverse(i % 4, 1, 2, i, 4, 5, 6, 7, 8, 0.5, 10, -i);
      real += sinks[i % 3].take(i, 1.5, 2, 3f, i % 2 == 0 ? null : args, 4, i, 1L << 33, -i, (byte) i, 6, (char) -i, 7,
          (short) (i * 9), 8f, i % 5 == 0, 9, -i, 10, 0.25);
    }
    System.out.println(whole);
    System.out.println(Double.doubleToLongBits(real));
  }
}
