package kernels;

import java.util.Arrays;
import java.util.BitSet;

// Whole arrays at once: making, copying, comparing, filling and sorting them.
public final class Bulk {
  static final byte[] BYTES = Inputs.bytes(4096, 1), SAME_BYTES = BYTES.clone();
  static final int[] INTS = Inputs.ints(4096, 1 << 20, 2), SAME_INTS = INTS.clone(), OUT = new int[4096];
  static final char[] CHARS = Inputs.text(Inputs.LATIN, 4096, 3).toCharArray(), SAME_CHARS = CHARS.clone();
  static final String[] WORDS = Inputs.words(Inputs.LATIN, 1000, 8);
  static final byte[][] KEYS = new byte[256][], SAME_KEYS = new byte[256][];
  static final Object[] KEPT = new Object[64];

  static {
    for (int i = 0; i < KEYS.length; i++) SAME_KEYS[i] = (KEYS[i] = Inputs.bytes(4 + i % 13, i)).clone();
  }

  public static long equalsLong() {
    long sum = 0;
    for (int round = 0; round < 300; round++) {
      SAME_BYTES[4095] ^= 1;
      if (Arrays.equals(BYTES, SAME_BYTES) && Arrays.equals(CHARS, SAME_CHARS) && Arrays.equals(INTS, SAME_INTS)) sum++;
    }
    return sum;
  }

  public static long equalsShort() {
    long sum = 0;
    for (int i = 0; i < 20_000; i++) sum += Arrays.equals(KEYS[i & 255], SAME_KEYS[i & 255]) ? i : 0;
    return sum;
  }

  public static long compareShort() {
    long sum = 0;
    for (int i = 0; i < 20_000; i++) sum += Arrays.compareUnsigned(KEYS[i & 255], SAME_KEYS[i & 254]);
    return sum;
  }

  public static long mismatch() {
    long sum = 0;
    for (int from = 0; from < 300; from++) sum += Arrays.mismatch(INTS, from, 4096, SAME_INTS, from, 4000);
    return sum;
  }

  public static long hashLong() {
    long sum = 0;
    for (int round = 0; round < 20; round++) sum += Arrays.hashCode(BYTES) + Arrays.hashCode(INTS);
    return sum;
  }

  public static long hashShort() {
    long sum = 0;
    for (int i = 0; i < 20_000; i++) sum += Arrays.hashCode(KEYS[i & 255]);
    return sum;
  }

  static long fill(int length, int rounds) {
    long sum = 0;
    for (int round = 0; round < rounds; round++) {
      Arrays.fill(OUT, round & 7, length + (round & 7), round);
      sum += OUT[7];
    }
    return sum;
  }

  public static long fillLong() { return fill(4000, 500); }

  public static long fillShort() { return fill(10, 20_000); }

  public static long fillReferences() {
    Object[] slots = new Object[1000];
    for (int round = 0; round < 100; round++) Arrays.fill(slots, WORDS[round]);
    return slots[999].hashCode();
  }

  static long copy(int length, int rounds) {
    long sum = 0;
    for (int round = 0; round < rounds; round++) {
      System.arraycopy(INTS, round & 63, OUT, 0, length + (round & 3));
      sum += OUT[1];
    }
    return sum;
  }

  public static long copyLong() { return copy(4000, 500); }

  public static long copyShort() { return copy(3, 20_000); }

  public static long copyOfRange() {
    for (int i = 0; i < 10_000; i++) KEPT[i & 63] = Arrays.copyOfRange(BYTES, i & 255, (i & 255) + (i & 31));
    return Inputs.sample((byte[]) KEPT[63]);
  }

  public static long copyReferences() {
    for (int i = 0; i < 5000; i++) KEPT[i & 63] = Arrays.copyOf(WORDS, 1 + (i & 31));
    return ((String[]) KEPT[63])[31].hashCode();
  }

  public static long cloneShort() {
    for (int i = 0; i < 10_000; i++) KEPT[i & 63] = KEYS[i & 255].clone();
    return Inputs.sample((byte[]) KEPT[63]);
  }

  public static long newMatrices() {
    long sum = 0;
    for (int i = 0; i < 5000; i++) {
      int[][] matrix = new int[3][3];
      matrix[i % 3][1] = i;
      KEPT[i & 63] = matrix;
      sum += matrix[1][1];
    }
    return sum;
  }

  public static long newBuffers() {
    for (int i = 0; i < 1000; i++) KEPT[i & 63] = new byte[1024 + i];
    return ((byte[]) KEPT[63]).length;
  }

  public static long sortInts() {
    int[] sorted = INTS.clone();
    Arrays.sort(sorted);
    return sorted[100] + Arrays.binarySearch(sorted, INTS[0]);
  }

  public static long sortStrings() {
    String[] sorted = WORDS.clone();
    Arrays.sort(sorted);
    return sorted[100].hashCode();
  }

  public static long bitSets() {
    BitSet all = BitSet.valueOf(BYTES), some = new BitSet();
    for (int value : INTS) some.set(value & 32767);
    long sum = 0;
    for (int round = 0; round < 100; round++) {
      all.xor(some);
      sum += all.cardinality();
    }
    return sum;
  }

  public static long fillFew() {
    int[] few = new int[12];
    long sum = 0;
    for (int i = 0; i < 4000; i++) {
      Arrays.fill(few, i);
      sum += few[i & 7];
    }
    return sum;
  }
}
