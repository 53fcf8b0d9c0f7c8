// Unrolled loops: every remainder, both directions, bounds near the ends of int, and a throw in each copy.
import java.util.Arrays;

public class UnrolledLoops {
  record Point(int x, int y) {}

  static final int[] TABLE = new int[64], PLACES = new int[64];
  static final String[] NAMES = new String[64];

  static long walk(int first, int end, int round) {
    long a = 1, b = round;
    for (int i = first + 1; i < end; i++) TABLE[i] = TABLE[i - 1] * 3 + i;
    for (int i = end - 1; i >= first; i -= 2) a = a * 31 + TABLE[i];
    for (int i = first; i < end; i++) TABLE[63 - i] += TABLE[end - (i - first) - 1] * 9;
    for (int i = first; i <= end - 2; i++) NAMES[i] = NAMES[i + 1];
    for (int i = first; i < end; i++) if ((TABLE[i] & 4) == 0) b += i;
    for (int i = end; i > first; i--) {
      long next = a + b;
      a = b;
      b = next;
    }
    return a ^ b;
  }

  static int edges(int span) {
    int hash = 0;
    for (int i = Integer.MIN_VALUE; i < Integer.MIN_VALUE + span; i++) hash = hash * 7 + i;
    for (int i = Integer.MAX_VALUE; i > Integer.MAX_VALUE - span; i--) hash = hash * 7 + i;
    for (int i = Integer.MAX_VALUE - span; i < Integer.MAX_VALUE; i++) hash = hash * 7 + i;
    return hash;
  }

  static int gather(int end) {
    int hash = 0, i = 0;
    try {
      for (; i < end; i++) {
        Point point = new Point(i, hash);
        hash = TABLE[PLACES[i]] + point.y() * 5 + point.x();
      }
    } catch (ArrayIndexOutOfBoundsException e) {
      return hash * 100 + i;
    }
    return hash;
  }

  public static void main(String[] args) {
    Arrays.setAll(PLACES, i -> i * 5 % 64);
    long hash = 0;
    for (int round = 0; round < 420; round++) {
      NAMES[round % 64] = "n" + round;
      if (round > 400) PLACES[440 - round] = -1;
      hash = hash * 31 + walk(round % 3, 63 - round % 11, round) + edges(round % 67) + gather(60 - round % 5);
      if (round % 60 == 59) System.out.println(hash + " " + Arrays.hashCode(NAMES));
    }
  }
}
