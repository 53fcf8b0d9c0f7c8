package kernels;

import java.util.*;
import java.util.function.*;

// Short-lived objects, and helpers that many callers share.
public final class Boxes {
  static final int N = 20_000;
  static final int[] INTS = new Random(1).ints(N, -1000, 100_000).toArray();
  static final List<Integer> LIST = new ArrayList<>(Arrays.stream(INTS).boxed().toList());
  static Object kept;

  record Point(double x, double y) {
    Point plus(Point other) { return new Point(x + other.x, y + other.y); }
  }

  public static long boxedSum() {
    Long sum = 0L;
    for (int value : INTS) sum += value;
    return sum;
  }

  static <T> T twice(UnaryOperator<T> step, T value) { return step.apply(step.apply(value)); }

  public static long boxedCalls() {
    long sum = 0;
    for (int value : INTS) sum += twice(x -> x / 3, value) + twice(x -> x ^ 5, value) + twice(x -> x & 200, value);
    return sum;
  }

  static Optional<Integer> half(int value) { return value % 5 != 0 ? Optional.of(value / 2) : Optional.empty(); }

  public static long optionals() {
    long sum = 0;
    for (int value : INTS) sum += half(value).map(x -> x + 1).filter(x -> x > 10).orElse(-1);
    return sum;
  }

  public static long accumulator() {
    Point sum = new Point(0, 0);
    for (int value : INTS) sum = sum.plus(new Point(value, 1));
    return (long) (sum.x + sum.y);
  }

  public static long keptAccumulator() {
    Point sum = new Point(0, 0);
    for (int value : INTS) sum = sum.plus(new Point(value, 1));
    kept = sum;
    return (long) (sum.x + sum.y);
  }

  static Point nearby(int value) {
    return value < 0 ? null : value < 90_000 ? new Point(value, 2) : new Point(3, value);
  }

  public static long merged() {
    double sum = 0;
    for (int value : INTS) {
      Point point = nearby(value);
      if (point != null) sum += point.x * point.y;
    }
    return (long) sum;
  }

  public static long seldomKept() {
    double sum = 0;
    for (int value : INTS) {
      Point point = new Point(value, value >> 3);
      if (point.x < 0) kept = point;
      sum += point.y;
    }
    return (long) sum;
  }

  public static long streams() {
    return LIST.stream().filter(x -> x > 0).map(x -> x * 3).mapToLong(x -> x).sum()
        + LIST.stream().map(x -> x ^ 9).filter(x -> x % 2 == 0).reduce(0, Integer::sum)
        + LIST.stream().filter(x -> x < 5000).map(x -> -x).filter(x -> x < 0).count()
        + LIST.stream().map(x -> x + 1).map(x -> x >> 1).max(Integer::compare).get();
  }

  public static long forEach() {
    long[] sums = new long[4];
    LIST.forEach(x -> sums[0] += x);
    LIST.forEach(x -> sums[1] ^= x);
    LIST.forEach(x -> sums[2] += x & 7);
    LIST.forEach(x -> sums[3] -= x >> 2);
    return sums[0] + sums[1] + sums[2] + sums[3];
  }
}
