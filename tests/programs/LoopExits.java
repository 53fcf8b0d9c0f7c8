// Hot loops left by exceptions, raised in the loop or in inlined callees. Side effects and counts stop at that point.
public class LoopExits {
  static int progress;
  int weight = 2;

  static int pastTheEnd(int[] values, int from, int to, int step) {
    int sum = 0, i = from;
    try {
      for (; i < to; i += step) {
        if ((i & 3) == 0) progress++;
        sum += values[i]++;
        if (sum % 5 == 0) sum++;
      }
    } catch (ArrayIndexOutOfBoundsException e) {
      return -sum - i;
    }
    return sum;
  }

  static void downwards(int[] values, int from) {
    for (int i = from; i >= 0; i--) values[i] = values[i - 1] + 1;
  }

  // The load and the division are invariant, but may not be raised before their turn.
  static int invariant(LoopExits holder, int divisor, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
      progress++;
      if (i > 5) sum += holder.weight;
      if (i > 8) sum += 100 / divisor;
    }
    return sum;
  }

  static int inner(int i) {
    if (i % 4001 == 4000) throw new IllegalStateException();
    return 1000 / (i % 5003 - 5002);
  }

  static int middle(int i) {
    try {
      return i % 2 == 0 ? inner(i) : inner(i) + 1;
    } catch (ArithmeticException e) {
      return 7;
    } finally {
      progress++;
    }
  }

  // A small loop, whose few operations take more bytes than short jumps are for.
  static Object fewButLong(int[] values, int length) {
    Object kept = null;
    for (int i = 0; i < values.length; i++)
      if (i % 2 == 0) kept = new Object[] {new int[length], new long[length], new byte[length]};
    return kept;
  }

  public static void main(String[] args) {
    int[] values = new int[40];
    LoopExits holder = new LoopExits();
    long sum = pastTheEnd(new int[100000], 0, 200000, 1);
    for (int i = 0; i < 30000; i++) {
      boolean late = i > 20000;
      try {
        sum += pastTheEnd(values, late && i % 97 == 0 ? -1 : i % 40, late ? 38 + i % 4 : 40, 1 + i % 3);
        sum += middle(i);
        sum += invariant(late && i % 101 == 0 || i % 12 < 6 ? null : holder, late ? i % 103 : 1, i % 12);
        if (i % 20 == 0) sum += ((long[]) ((Object[]) fewButLong(values, late ? i % 7 - 1 : 2))[1]).length;
        if (i % 500 == 0) downwards(values, 39);
      } catch (RuntimeException e) {
        sum = sum * 3 + progress;
      }
    }
    // The index wraps around before it reaches the limit.
    sum +=
        pastTheEnd(values, 1, Integer.MAX_VALUE, Integer.MAX_VALUE - 1) + pastTheEnd(values, 5, 40, Integer.MAX_VALUE);
    System.out.println(sum);
    System.out.println(progress);
  }
}
