// Loads that are the same on every iteration, and safe only behind a test inside the loop.
public class GuardedLoads {
  static class Shape {}
  static class Round extends Shape {}
  static class Flat extends Shape {}
  static class Named extends Shape { Object part = new Round(); }
  static class Numbered extends Shape { long number = 0x0123_4567_89abL; }

  static final Object[] SAMPLES = {new Round(), new Flat(), "text", new Named(), new Numbered()};
  static final int ROUNDS = 12;
  static Object litter;

  // Other objects follow the array, so a load past its end finds something other than null.
  static Object[] filled(Object[] array, int i) {
    litter = new Object();
    litter = new Object();
    litter = new Object();
    for (int k = 0; k < array.length; k++) array[k] = SAMPLES[i % SAMPLES.length];
    return array;
  }

  // The test is of the number that the array was made from.
  static int byRequestedLength(int length, int i) {
    Object[] array = filled(new Object[length], i);
    int sum = 0;
    for (int k = 0; k < ROUNDS; k++)
      if (length > 2 && array[2] instanceof Shape) sum++;
    return sum;
  }

  static int byOwnLength(int length, int i) {
    Object[] array = filled(new Object[length], i);
    int sum = 0;
    for (int k = 0; k < ROUNDS; k++) {
      if (array.length != 5) continue;
      if (array[3] instanceof Shape) sum += k;
    }
    return sum;
  }

  // The check of one array's index serves for another of the same length.
  static long byAnotherArray(int length, int index) {
    int[] first = new int[length];
    long[] second = new long[length];
    long sum = 0;
    for (int k = 0; k < ROUNDS; k++)
      if (index >= 0 && index < length) sum += first[index] + second[index] + 1;
    return sum;
  }

  static int byClass(Object object) {
    int sum = 0;
    for (int k = 0; k < ROUNDS; k++)
      if (object instanceof Named && ((Named) object).part instanceof Shape) sum++;
    return sum;
  }

  // The value is read back from the array, and only the check of the store says what it is.
  static int byStoreCheck(Named[] cell, Object object, boolean[] isNamed) {
    int sum = 0;
    for (boolean named : isNamed) {
      if (!named) continue;
      ((Object[]) cell)[0] = object;
      if (cell[0].part instanceof Shape) sum++;
    }
    return sum;
  }

  static int byZeroTest(int[] array, int divisor) {
    int sum = 0;
    for (int k = 0; k < ROUNDS; k++)
      if (divisor != 0) sum += array[7 % divisor];
    return sum;
  }

  public static void main(String[] args) {
    boolean[] always = new boolean[ROUNDS], never = new boolean[ROUNDS];
    java.util.Arrays.fill(always, true);
    Named[] cell = new Named[1];
    int[] digits = {3, 1, 4, 1};
    long[] sums = new long[6];
    for (int i = 0; i < 20_000; i++) {
      int length = i % 3 == 0 ? i & 1 : 5;
      sums[0] += byRequestedLength(length, i);
      sums[1] += byOwnLength(length, i);
      sums[2] += byAnotherArray(length, i % 4 == 0 ? 1 << 28 : 1);
      sums[3] += byClass(SAMPLES[2 + i % 3]);
      sums[4] += byStoreCheck(cell, SAMPLES[3 + i % 2], i % 2 == 0 ? always : never);
      sums[5] += byZeroTest(digits, i & 3);
    }
    System.out.println(java.util.Arrays.toString(sums));
  }
}
