// Each kind of branch and loop, with counts that can be worked out by hand.
public class Branches {
  static int thirds(int n) {
    int hits = 0;
    for (int i = 0; i < n; i++) {
      if (i % 3 == 0) hits++;
    }
    return hits;
  }

  static int digits(int n) {
    int count = 0;
    do {
      count++;
      n /= 10;
    } while (n != 0);
    return count;
  }

  static int references(Object a, Object b) {
    if (a == null || b == null) return a != null ? 1 : 2;
    if (a != b) return 3;
    return a == b ? 4 : 5;
  }

  static int labelled(int n) {
    int sum = 0;
    rows:
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        if (j > i) continue rows;
        if (i * j == 72) break rows;
        if ((i ^ j) == 5) continue;
        sum += j;
      }
    }
    return sum;
  }

  // Both edges of the first branch lead to one instruction, and the second can be folded.
  static int degenerate(int i) {
    if (i % 4 == 0) {}
    int known = 3;
    if (known > 2) i++;
    while (true) {
      if (++i % 7 == 0) return i;
    }
  }

  // The loop's header is the method's first instruction.
  static int gcd(int a, int b) {
    while (a != b) {
      if (a > b) a -= b;
      else b -= a;
    }
    return a;
  }

  static boolean logic(int a, int b) {
    return (a > 3 && b < 5 || a == b) ^ !(a < 8 || b > 2);
  }

  record Ranked(long rank, String name) {}

  // Goes down a heap by the lesser child.
  static int descent(Ranked[] heap, int start) {
    int letters = 0;
    for (int child = 2 * start + 1; child + 1 < heap.length; child = 2 * child + 1) {
      Ranked lesser = heap[child], right = heap[child + 1];
      if (Long.compare(lesser.rank, right.rank) > 0) {
        lesser = right;
        child++;
      }
      letters += lesser.name.length();
    }
    return letters;
  }

  public static void main(String[] args) {
    System.out.println(thirds(0));
    System.out.println(thirds(100000));
    Object[] objects = {null, "a", "b"};
    Ranked[] heap = new Ranked[255];
    for (int i = 0; i < heap.length; i++) heap[i] = new Ranked(i % 9 == 0 ? Long.MIN_VALUE : i * i * 7919L % 101, "n" + i);
    long sum = 0;
    for (int i = 0; i < 20000; i++) {
      sum += descent(heap, i % 31);
      sum += digits(i) + references(objects[i % 3], objects[i / 3 % 3]) + degenerate(i) + gcd(i % 13 + 1, 6);
      if (logic(i % 11, i % 7)) sum += labelled(i % 14);
    }
    System.out.println(sum);
  }
}
