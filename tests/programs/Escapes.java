// Objects that never escape, escape on a rare path, or must be rebuilt with their identity when a guess fails.
public class Escapes {
  static final class Pair {
    int first;
    double second;
    Pair link;
    Pair(int first, double second) { this.first = first; this.second = second; }
    Pair plus(Pair other) { return new Pair(first + other.first, second + other.second); }
  }

  static Pair leaked;

  static int never(int i) {
    Pair sum = new Pair(i, 1).plus(new Pair(2, i));
    int[] small = {sum.first, (int) sum.second, 0};
    synchronized (sum) {
      small[2] += small[0] * small[1];
    }
    return small[2] + small[i % 3];
  }

  static int rarely(int i) {
    Pair a = new Pair(i, 0.5);
    Pair b = new Pair(1, i);
    Pair alias = a;
    a.link = b;
    b.link = a;
    a.first++;
    if (i > 20000 && i % 1000 == 0) {
      leaked = b;
      leaked.link.first += 100;
    }
    b.second += 2;
    return alias.first + (int) b.second + (leaked == b ? 7 : 0) + (b.link == alias ? 1 : 0);
  }

  static int merged(int i) {
    Pair a = new Pair(1, 0);
    Pair chosen = i % 3 == 0 ? a : new Pair(2, 0);
    chosen.first += 10;
    Pair total = a;
    for (int k = 0; k < i % 4; k++) total = total.plus(chosen);
    return a.first * 1000 + total.first;
  }

  static int inHandler(int i) {
    Pair pair = new Pair(1, 0);
    try {
      pair.first = 2;
      pair.first = 100 / (25000 - i);
    } catch (ArithmeticException e) {
      pair.first += 1000;
    }
    Integer boxed = pair.first;
    return boxed + (boxed == Integer.valueOf(0) ? 1 : 0);
  }

  record Point(float x, long y) {}

  static final Point ORIGIN = new Point(0, 0);
  static Object kept;

  // Each late test of identity needs a merged object, be it new, old or null.
  static long chosen(int i) {
    Point point = i % 5 == 0 ? null : i % 5 == 1 ? ORIGIN : i % 5 == 2 ? new Point(i, 2) : new Point(3, i);
    Integer box = i % 300;
    long sum = box + (point == null ? 0 : (long) point.x * point.y);
    if (i == 21000 || i == 23001 || i == 25002 || i == 27203) {
      sum += (point == ORIGIN ? 5 : 0) + (box == Integer.valueOf(i % 300) ? 7 : 0) + String.valueOf(point).length();
    }
    return sum;
  }

  static Point accumulated(Point start, int steps) {
    Point sum = start;
    for (int i = 0; i < steps; i++) sum = new Point(sum.x + 0.5f, sum.y + i);
    return sum;
  }

  static long twoNames(int i) {
    Point last = new Point(1, 1), best = last;
    for (int k = 0; k < 6; k++) {
      last = new Point(k, i * k % 7);
      if (last.y > best.y) best = last;
    }
    return best.y + (i > 24000 && best == last ? 100 : 0);
  }

  static int seldomKept(int i) {
    Pair pair = new Pair(i, 2);
    pair.first++;
    if (i % 16 == 0) {
      kept = pair;
      pair.first += 5;
      return ((Pair) kept).first + (kept == pair ? 1 : 0);
    }
    return pair.first;
  }

  public static void main(String[] args) {
    long[] sums = new long[8];
    for (int i = 0; i < 30000; i++) {
      sums[0] += never(i);
      sums[1] += rarely(i);
      sums[2] += merged(i);
      sums[3] += inHandler(i);
      sums[4] += chosen(i);
      Point end = accumulated(ORIGIN, i % 23);
      sums[5] += (long) end.x + end.y + (end == ORIGIN ? 1000 : 0);
      sums[6] += twoNames(i);
      sums[7] += seldomKept(i);
    }
    for (long sum : sums) System.out.println(sum);
    System.out.println(leaked.link.first + (int) leaked.second);
  }
}
