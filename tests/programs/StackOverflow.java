// StackOverflowError can be caught, again and again, and unwinding runs finally blocks and releases monitors.
// Counts vary: the depth reached depends on the size of frames.
public class StackOverflow {
  static int open;

  static int plain(int n) { return plain(n + 1) + 1; }
  static long wide(long a, long b, long c, long d, long e, long f, long g, double h) {
    return wide(b, c, d, e, f, g, a, h + 1) * a + b + (long) h;
  }

  synchronized void guarded() {
    open++;
    try {
      guarded();
    } finally {
      open--;
    }
  }

  static Object allocating(Object previous) { return allocating(new Object[] {previous, new int[8]}); }
  static int bounded(int n) { return n == 0 ? 0 : bounded(n - 1) + 1; }

  public static void main(String[] args) {
    StackOverflow subject = new StackOverflow();
    for (int i = 0; i < 12; i++) {
      try {
        if (i % 4 == 0) plain(0);
        if (i % 4 == 1) wide(1, 2, 3, 4, 5, 6, 7, 8);
        if (i % 4 == 2) subject.guarded();
        if (i % 4 == 3) allocating(null);
      } catch (StackOverflowError e) {
        System.out.println(open == 0 && !Thread.holdsLock(subject) && e.getStackTrace().length > 100);
      }
    }
    System.out.println(bounded(5000));
  }
}
