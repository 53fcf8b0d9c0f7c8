// Loops that run on vectors, at every length around a multiple of the lanes, and over arrays that overlap.
import java.util.Arrays;
import java.util.Random;

public class VectorLoops {
  static final int SIZE = 200;
  static byte[] bytes = new byte[SIZE], keys = new byte[SIZE];
  static short[] shorts = new short[SIZE];
  static char[] chars = new char[SIZE];
  static int[] ints = new int[SIZE], others = new int[SIZE];
  static long[] longs = new long[SIZE];
  static float[] floats = new float[SIZE], weights = new float[SIZE];
  static double[] doubles = new double[SIZE], factors = new double[SIZE];

  static void xor(byte[] to, int at, byte[] from, int start, int n) {
    for (int i = 0; i < n; i++) to[at + i] ^= from[i + start];
  }

  static void narrow(int n, int k) {
    for (int i = 0; i < n; i++) shorts[i] = (short) (shorts[i] * k + (chars[i] << 3) - 7);
    for (int i = 0; i < n; i++) keys[i] = (byte) ((bytes[i] & 0xff) * 3 >> 2);
    for (int i = 1; i <= n; i++) chars[i] = (char) (keys[i - 1] + (short) ints[i] + (chars[i] >>> 1));
  }

  static void integers(int[] to, int[] from, int shift, int n) {
    for (int i = 0; i < n; i++) to[i + shift] = from[i + 4] * 31 + (to[i] >>> 3) - i;
    for (int i = 0; i < n; i++) longs[i] = (longs[i] << 5 ^ longs[i] >>> 9) + from[i] - (byte) to[i];
    for (int i = 0; i < n; i++) to[i] += from[shift * 9] + Math.min(-from[i], 77);
  }

  static long sums(int first, int n) {
    int sum = first, dot = 0, bits = -1, least = 5, mixed = n;
    long wide = Long.MAX_VALUE;
    for (int i = first; i < n; i++) sum = sum + bytes[i] - chars[i];
    for (int i = first; i < n; i++) dot += ints[i] * others[i];
    for (int i = first; i < n; i++) bits &= ints[i] | 0x7fff7ffe;
    for (int i = first; i < n; i++) least = Math.min(least, others[i]);
    for (int i = first; i < n; i++) wide += ints[i];
    for (int i = first; i < n; i++) wide ^= longs[i];
    for (int i = first; i < n; i++) mixed = (mixed + ints[i]) ^ 5;
    for (int i = first; i < n; i++) others[i] = mixed += ints[i];
    return wide + sum + 3L * dot + 5L * bits + 7L * least + mixed;
  }

  static double reals(float a, double b, int n) {
    for (int i = 0; i < n; i++) floats[i] = a * weights[i] + floats[i];
    for (int i = 0; i < n; i++) doubles[i] = b * factors[i] - doubles[i] / 3;
    for (int i = 0; i < n; i++) weights[i] = (float) Math.sqrt(Math.abs(-floats[i])) + ints[i];
    for (int i = 0; i < n; i++) factors[i] = Math.fma(doubles[i], 0.1, -(double) shorts[i]);
    for (int i = 0; i < n; i++) floats[i] = Math.fma(floats[i], 0.3f, i);
    double total = 0;
    for (int i = 0; i < n; i++) total += factors[i];
    return total;
  }

  // Every pair of special values meets, and a NaN keeps its bits.
  static long specials(int shift) {
    double otherNaN = Double.longBitsToDouble(0x7ff8123400000000L);
    double[] values = {0.0, -0.0, Double.NaN, otherNaN, 1 / 0.0, -1 / 0.0, 2.5, -0.5, 3.5};
    int n = 100 + shift, tests = 0;
    double[] a = new double[n], b = new double[n];
    float[] f = new float[n], g = new float[n];
    for (int i = 0; i < n; i++) {
      f[i] = (float) (a[i] = values[(i + shift) % 9]);
      g[i] = (float) (b[i] = values[i / 9 % 9]);
    }
    double[] low = new double[n], high = new double[n], down = new double[n], up = new double[n], near = new double[n];
    float[] least = new float[n], most = new float[n], positive = new float[n];
    for (int i = 0; i < n; i++) low[i] = Math.min(a[i], b[i]);
    for (int i = 0; i < n; i++) high[i] = Math.max(a[i], b[i]);
    for (int i = 0; i < n; i++) least[i] = Math.min(f[i], g[i]);
    for (int i = 0; i < n; i++) most[i] = Math.max(f[i], g[i]);
    for (int i = 0; i < n; i++) positive[i] = Math.min(Math.max(0f, f[i]), 3f);
    for (int i = 0; i < n; i++) down[i] = Math.floor(a[i]);
    for (int i = 0; i < n; i++) up[i] = Math.ceil(f[i]);
    for (int i = 0; i < n; i++) near[i] = Math.rint(a[i]);
    for (int i = 0; i < n; i++) tests += f[i] < g[i] ? 1 : 0;
    for (int i = 0; i < n; i++) tests += f[i] <= g[i] ? 3 : 0;
    for (int i = 0; i < n; i++) tests += !(f[i] > g[i]) ? 7 : 0;
    for (int i = 0; i < n; i++) tests += f[i] != g[i] ? 0 : 19;
    long hash = tests;
    for (int i = 0; i < n; i++) hash += a[i] >= b[i] ? 101L : 0L;
    for (double[] results : new double[][] {low, high, down, up, near})
      for (double result : results) hash = hash * 31 + Long.hashCode(Double.doubleToRawLongBits(result));
    for (float[] results : new float[][] {least, most, positive})
      for (float result : results) hash = hash * 31 + Float.floatToRawIntBits(result);
    return hash;
  }

  // Branches that go both ways become selects, and their counts sums.
  static long choices(int first, int n) {
    int count = 0;
    long sum = 0;
    for (int i = first; i < n; i++) if (chars[i] > 30000) count++;
    for (int i = first; i < n; i++) if ((ints[i] & 3) != 0) count += 3;
    for (int i = first; i < n; i++) sum += ints[i] >= 0 ? longs[i] : i;
    for (int i = first; i < n; i++) sum ^= longs[i] <= 0 ? 5 : longs[i];
    for (int i = first; i < n; i++) count += longs[i] < 0 ? 1 : 7;
    for (int i = first; i < n; i++) others[i] = bytes[i] < 0 ? ints[i] : -ints[i];
    for (int i = first; i < n; i++) shorts[i] = (short) ((bytes[i] & 1) == 0 ? bytes[i] + 300 : shorts[i]);
    return sum + count;
  }

  static int falling(int[] to, int[] from, int shift, int n) {
    int sum = 0;
    for (int i = n - 1; i >= 0; i--) to[i] = from[i] * 3 + i;
    for (int i = n; i > 2; i--) to[i + shift] = Integer.rotateLeft(from[i + 9], 5);
    for (int i = n; i >= shift; i--) to[i] += from[30];
    for (int i = n; i >= shift; i--) sum += to[i];
    for (int i = n; i > 0; i--) to[i] = to[i - 1];
    for (int i = n; i > 0; i--) longs[i] = Long.rotateLeft(longs[i], 47) + to[i];
    return sum;
  }

  static void fill(int first, int end, int value) {
    for (int i = first; i < end; i++) keys[i] = (byte) value;
    for (int i = first; i < end; i++) weights[i] = -0f;
    for (int i = first; i < end; i++) others[i] = value;
  }

  // Long enough to be worth aligning.
  static int aligned(int first, int shift) {
    byte[] b = new byte[1100];
    char[] c = new char[b.length];
    float[] f = new float[b.length];
    long[] l = new long[b.length];
    for (int i = 0; i < b.length; i++) l[i] = i * 77;
    for (int i = first; i < 1050; i++) b[i + shift] += b[i] + 3;
    for (int i = first; i < 1050; i++) c[i + shift] += 40000;
    for (int i = first; i < 1050; i++) f[i] = f[i + shift] * 2 - 0.5f;
    for (int i = first; i < 1050; i++) l[i + shift] ^= l[i] << 1;
    for (int i = first; i < 1050; i++) l[i] = l[i] * l[i + shift] >> 3;
    for (int i = first; i < 1050; i++) b[i + shift] = (byte) (c[i] >> 2);
    for (int i = 1049; i >= first; i--) f[i] += c[i + shift];
    int least = 1 << 20, bits = -1;
    for (int i = first; i < 1050; i++) least = Math.min(least, c[i] + 1);
    for (int i = first; i < 1050; i++) bits &= b[i] | 0x5f;
    return Arrays.deepHashCode(new Object[] {b, c, f, l, least, bits});
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    random.nextBytes(bytes);
    Arrays.setAll(ints, i -> random.nextInt());
    long hash = 0;
    for (int round = 0; round < 300; round++) {
      int n = round * 7 % 160, shift = round % 19;
      xor(bytes, round % 40, round % 3 == 0 ? keys : bytes, 3, n);
      narrow(n, round);
      integers(ints, round % 2 == 0 ? ints : others, shift, n);
      hash = hash * 31 + sums(shift, n) + Double.hashCode(reals(round / 7f, -1.5, n));
      hash += choices(shift, n) + falling(ints, round % 3 == 0 ? ints : others, shift, n);
      Object[] all = {bytes, keys, shorts, chars, ints, others, longs, floats, weights, doubles};
      hash = hash * 31 + Arrays.deepHashCode(all);
      if (round % 5 == 0) hash += aligned(round == 295 ? 1048 : round % 33, round % 41);
      if (round % 3 == 0) hash += specials(shift);
      if (round % 4 == 0) fill(shift, n, round);
      if (round % 50 == 49) System.out.println(hash);
    }
    try {
      xor(bytes, 100, keys, 0, 150);
    } catch (ArrayIndexOutOfBoundsException e) {
      System.out.println(e.getMessage() + " " + Arrays.hashCode(bytes));
    }
  }
}
