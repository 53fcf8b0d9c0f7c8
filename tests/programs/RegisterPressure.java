// More live values than registers, across calls, divisions and shifts, which want particular registers.
public class RegisterPressure {
  static long opaque(long x, int depth) { return depth == 0 ? x ^ x >>> 7 : opaque(x + 1, depth - 1); }

  static long integers(int n, int seed) {
    int a = seed, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10;
    long k = 11, l = 12, m = 13, o = 14, p = 15, q = 16, r = 17, s = 18, t = 19, u = 20;
    for (int step = 0; step < n; step++) {
      a += b / (c | 1); b ^= c << d; c -= d % (e | 1); d += e >>> f; e *= f | 1;
      f += g >> a; g ^= h + step; h -= i * j; i += (int) k; j ^= (int) (l >> b);
      if (step % 7 == 0) k += opaque(l, step & 3);
      l += m / (o | 1); m ^= o << c; o -= p % (q | 1); p += q * a; q ^= r >>> e;
      if ((a & 3) == 0) { r += s; s -= t; } else { t ^= u + r; u += new int[(b & 3) + 1].length; }
    }
    return a + 3L * b + 5L * c + 7L * d + e + f + g + h + i + j + k + l + m + o + p + q + r + s + t + u;
  }

  static double reals(int n, double seed) {
    double a = seed, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11, l = 12, m = 13, o = 14;
    float p = 15, q = 16, r = 17, s = 18, t = 19, u = 20;
    for (int step = 0; step < n; step++) {
      a = (b + c) / 2; b = c - d / 4; c = d * 0.5 + 1; d = (e + f) / 3; e = f % 5 + g / 2; f = Math.sqrt(g * g + 1);
      g = h / 2 - i / 4; h = i < j ? i : j; i = j / 2 + p; j = -k / 2; k = l / 3 + m / 3; l = m / 2 + step % 3;
      if (step % 5 == 0) m = opaque((long) o, 1) % 17;
      o = a / 2 + u; p = q / 2; q = r - s / 2; r = s / 3 + 1; s = t % 3; t = u / 2 + (float) a / 8; u = step & 7;
    }
    return a + b + c + d + e + f + g + h + i + j + k + l + m + o + p + q + r + s + t + u;
  }

  public static void main(String[] args) {
    System.out.println(integers(100000, 1));
    System.out.println(Double.doubleToLongBits(reals(100000, 1)));
    long sum = 0;
    for (int i = 0; i < 8000; i++) sum += integers(i % 9, i) + Double.doubleToLongBits(reals(i % 9, i));
    System.out.println(sum);
  }
}
