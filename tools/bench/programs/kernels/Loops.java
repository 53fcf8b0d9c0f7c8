package kernels;

import java.util.Arrays;

// Counted loops over arrays, most of which C2 unrolls or vectorizes.
public final class Loops {
  static final int N = 4096, ROUNDS = 100;
  static final byte[] BYTES = Inputs.bytes(N, 1), MASK = Inputs.bytes(N, 2), BYTES_OUT = new byte[N];
  static final int[] INTS = Inputs.ints(N, 1000, 3), OTHER_INTS = Inputs.ints(N, N, 4), INTS_OUT = new int[N];
  static final long[] LONGS = Inputs.longs(N, 5), LONGS_OUT = new long[N];
  static final float[] FLOATS = Inputs.floats(N, 6), FLOATS_OUT = new float[N];
  static final double[] DOUBLES = Inputs.doubles(N, 7), OTHER_DOUBLES = Inputs.doubles(N, 8);
  static final double[] DOUBLES_OUT = new double[N];
  static final short[] SHORTS = new short[N];
  static final char[] CHARS = Inputs.text(Inputs.LATIN + "   ", N, 9).toCharArray();

  static void xor(byte[] a, byte[] b, byte[] out) {
    for (int i = 0; i < out.length; i++) out[i] = (byte) (a[i] ^ b[i]);
  }

  public static long byteXor() {
    for (int round = 0; round < ROUNDS * 4; round++) xor(BYTES, MASK, BYTES_OUT);
    return Inputs.sample(BYTES_OUT);
  }

  static void axpy(float a, float[] x, float[] y) {
    for (int i = 0; i < x.length; i++) y[i] += a * x[i];
  }

  public static long saxpy() {
    Arrays.fill(FLOATS_OUT, 0);
    for (int round = 0; round < ROUNDS; round++) axpy(round, FLOATS, FLOATS_OUT);
    return Float.floatToIntBits(FLOATS_OUT[17] + FLOATS_OUT[N - 1]);
  }

  public static long clampFloats() {
    for (int round = 0; round < ROUNDS; round++)
      for (int i = 0; i < N; i++) FLOATS_OUT[i] = Math.min(Math.max(FLOATS[i] * round - 20, 0), 6);
    return Float.floatToIntBits(FLOATS_OUT[17] + FLOATS_OUT[N - 1]);
  }

  public static long floorDoubles() {
    for (int round = 0; round < ROUNDS; round++)
      for (int i = 0; i < N; i++) DOUBLES_OUT[i] = Math.floor(DOUBLES[i] * round);
    return Double.doubleToLongBits(DOUBLES_OUT[17] + DOUBLES_OUT[N - 1]);
  }

  static void axpy(double a, double[] x, double[] y) {
    for (int i = 0; i < x.length; i++) y[i] += a * x[i];
  }

  public static long daxpy() {
    Arrays.fill(DOUBLES_OUT, 0);
    for (int round = 0; round < ROUNDS; round++) axpy(round, DOUBLES, DOUBLES_OUT);
    return Double.doubleToLongBits(DOUBLES_OUT[17] + DOUBLES_OUT[N - 1]);
  }

  static int dot(int[] a, int[] b) {
    int sum = 0;
    for (int i = 0; i < a.length; i++) sum += a[i] * b[i];
    return sum;
  }

  public static long intDot() {
    long sum = 0;
    for (int round = 0; round < ROUNDS; round++) sum += dot(INTS, OTHER_INTS);
    return sum;
  }

  public static long doubleDot() {
    double sum = 0;
    for (int round = 0; round < ROUNDS; round++)
      for (int i = 0; i < N; i++) sum += DOUBLES[i] * OTHER_DOUBLES[i];
    return Double.doubleToLongBits(sum);
  }

  public static long intSum() {
    int sum = 0;
    for (int round = 0; round < ROUNDS; round++)
      for (int value : INTS) sum += value;
    return sum;
  }

  public static long intMax() {
    long sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
      int most = round;
      for (int value : INTS) most = Math.max(most, value);
      sum += most;
    }
    return sum;
  }

  public static long longMix() {
    for (int round = 0; round < ROUNDS; round++)
      for (int i = 0; i < N; i++) LONGS_OUT[i] = (LONGS[i] ^ LONGS[i] >>> 7) + round;
    return LONGS_OUT[5] + LONGS_OUT[N - 1];
  }

  public static long intShiftAndMask() {
    for (int round = 0; round < ROUNDS; round++)
      for (int i = 0; i < N; i++) INTS_OUT[i] = (INTS[i] << 8 | OTHER_INTS[i] >> 4) & 0xff00ff;
    return INTS_OUT[5] + INTS_OUT[N - 1];
  }

  public static long shortScale() {
    Arrays.fill(SHORTS, (short) 7);
    for (int round = 0; round < ROUNDS * 2; round++)
      for (int i = 0; i < N; i++) SHORTS[i] = (short) (SHORTS[i] * 3 + 1);
    return SHORTS[5] + SHORTS[N - 1];
  }

  public static long squareRoots() {
    for (int round = 0; round < ROUNDS / 2; round++)
      for (int i = 0; i < N; i++) DOUBLES_OUT[i] = Math.sqrt(DOUBLES[i] + round);
    return Double.doubleToLongBits(DOUBLES_OUT[5] + DOUBLES_OUT[N - 1]);
  }

  public static long stencil() {
    for (int round = 0; round < ROUNDS; round++)
      for (int i = 1; i < N - 1; i++) DOUBLES_OUT[i] = (DOUBLES[i - 1] + DOUBLES[i] + DOUBLES[i + 1]) * round;
    return Double.doubleToLongBits(DOUBLES_OUT[5] + DOUBLES_OUT[N - 2]);
  }

  public static long widenBytes() {
    for (int round = 0; round < ROUNDS; round++)
      for (int i = 0; i < N; i++) INTS_OUT[i] = (BYTES[i] & 0xff) + round;
    return INTS_OUT[5] + INTS_OUT[N - 1];
  }

  public static long copyByHand() {
    for (int round = 0; round < ROUNDS; round++)
      for (int i = 0; i < N; i++) INTS_OUT[i] = INTS[i];
    return INTS_OUT[5] + INTS_OUT[N - 1];
  }

  public static long fillByHand() {
    for (int round = 0; round < ROUNDS; round++)
      for (int i = 0; i < N; i++) INTS_OUT[i] = round;
    return INTS_OUT[5] + INTS_OUT[N - 1];
  }

  public static long reverse() {
    for (int round = 0; round < ROUNDS; round++)
      for (int i = N - 1; i >= 0; i--) INTS_OUT[N - 1 - i] = INTS[i];
    return INTS_OUT[5] + INTS_OUT[N - 1];
  }

  public static long prefixSums() {
    for (int round = 0; round < ROUNDS; round++) {
      INTS_OUT[0] = round;
      for (int i = 1; i < N; i++) INTS_OUT[i] = INTS_OUT[i - 1] + INTS[i];
    }
    return INTS_OUT[N - 1];
  }

  public static long histogram() {
    int[] counts = new int[256];
    for (int round = 0; round < ROUNDS; round++)
      for (byte value : BYTES) counts[value & 0xff]++;
    return Arrays.hashCode(counts);
  }

  public static long gather() {
    long sum = 0;
    for (int round = 0; round < ROUNDS; round++)
      for (int index : OTHER_INTS) sum += INTS[index];
    return sum;
  }

  static void adjust(int[] values, boolean negates) {
    for (int i = 0; i < values.length; i++)
      if (negates) values[i] = -values[i];
      else values[i] += 3;
  }

  public static long invariantTest() {
    Arrays.fill(INTS_OUT, 1);
    for (int round = 0; round < ROUNDS; round++) adjust(INTS_OUT, round % 3 == 0);
    return INTS_OUT[N / 2];
  }

  public static long countSpaces() {
    int spaces = 0;
    for (int round = 0; round < ROUNDS; round++)
      for (char letter : CHARS)
        if (letter == ' ') spaces++;
    return spaces;
  }

  public static long polynomialHash() {
    int hash = 0;
    for (int round = 0; round < ROUNDS; round++)
      for (byte value : BYTES) hash = hash * 31 + value;
    return hash;
  }

  public static long bitCounts() {
    long sum = 0;
    for (int round = 0; round < ROUNDS; round++)
      for (long value : LONGS) sum += Long.bitCount(value ^ round);
    return sum;
  }

  public static long longCounter() {
    long sum = 0;
    for (long i = 0; i < N * ROUNDS; i++) sum += i ^ i >> 3;
    return sum;
  }

  public static long matrixProduct() {
    int n = 64;
    double[][] a = new double[n][], product = new double[n][n];
    for (int i = 0; i < n; i++) a[i] = Arrays.copyOfRange(DOUBLES, i * n, i * n + n);
    for (int i = 0; i < n; i++)
      for (int k = 0; k < n; k++)
        for (int j = 0; j < n; j++) product[i][j] += a[i][k] * a[k][j];
    return Double.doubleToLongBits(product[3][5] + product[n - 1][n - 1]);
  }

  public static long sieve() {
    boolean[] composite = new boolean[100_000];
    int primes = 0;
    for (int i = 2; i < composite.length; i++) {
      if (composite[i]) continue;
      primes++;
      for (int multiple = 2 * i; multiple < composite.length; multiple += i) composite[multiple] = true;
    }
    return primes;
  }
}
