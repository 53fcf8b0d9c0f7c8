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

  public static void main(String[] args) {
    long[] sums = new long[4];
    for (int i = 0; i < 30000; i++) {
      sums[0] += never(i);
      sums[1] += rarely(i);
      sums[2] += merged(i);
      sums[3] += inHandler(i);
    }
    for (long sum : sums) System.out.println(sum);
    System.out.println(leaked.link.first + (int) leaked.second);
  }
}
