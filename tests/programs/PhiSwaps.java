// Values that trade places around a loop, where moves at the back edge form cycles or overwrite a value still needed.
public class PhiSwaps {
  static long swap(int n) {
    int a = 1, b = 2;
    double x = 0.5, y = 8;
    Object p = "p", q = null;
    for (int i = 0; i < n; i++) {
      int t = a; a = b; b = t;
      double u = x; x = y; y = u;
      if (i % 3 == 0) { Object v = p; p = q; q = v; }
    }
    return a * 1000 + b * 100 + (long) (x * 2 - y) + (p == null ? 10000 : 0);
  }

  static long rotate(int n) {
    long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11, l = 12, m = 13, o = 14, p = 15;
    long q = 16, r = 17;
    while (n-- > 0) {
      long t = a;
      a = b; b = c; c = d; d = e; e = f; f = g; g = h; h = i; i = j; j = k; k = l; l = m; m = o; o = p; p = q; q = r;
      r = t;
      if (n % 4 == 0) continue;
      t = c; c = q; q = t;
    }
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l + 13 * m
        + 14 * o + 15 * p + 16 * q + 17 * r;
  }

  static int lostCopy(int n) {
    int current = 0, previous, older = -1, oldest;
    do {
      oldest = older;
      older = previous = current;
      current += 3;
    } while (current < n);
    return previous * 1000 + oldest;
  }

  // One slot holds an int, then half of a long, then a reference.
  static long reusedSlots(int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) {
      if (i % 3 == 0) { int x = i; sum += x; }
      else if (i % 3 == 1) { long x = -i; double y = i; sum += x * (long) y; }
      else { int pad = 1; int[] x = {i}; sum += x[0] + pad; }
    }
    return sum;
  }

  public static void main(String[] args) {
    long hash = 0;
    for (int i = 0; i < 8000; i++) {
      hash = hash * 31 + swap(i % 11) + rotate(i % 23) + lostCopy(i % 20) + reusedSlots(i % 7);
    }
    System.out.println(hash);
    System.out.println(swap(100001) + rotate(100001) + lostCopy(300001) + reusedSlots(100001));
  }
}
