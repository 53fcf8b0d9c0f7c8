// Throws that hot code catches itself: ignored, looked at, passed on, and through inlined and synchronized methods.
import java.util.Arrays;

public class CaughtThrows {
  static class Stop extends RuntimeException {
    final int code;
    Stop(int code) { super(null, null, false, false); this.code = code; }
  }

  static final class Halt extends Stop {
    Halt() { super(-1); }
  }

  static final int[] NUMBERS = {3, 0, 5};
  static final Object[] THINGS = {"a", 1, null, "bc"};
  static final RuntimeException[] PREPARED = {new Stop(1), new Halt(), new IllegalStateException("other"), null};
  static int cleanups;

  static int risky(int i) {
    return 60 / NUMBERS[i % 5] + ((String) THINGS[i % 4]).length();
  }

  static int ignored(int i) {
    int progress = 1;
    try {
      progress = 2;
      progress += risky(i);
    } catch (ArithmeticException | ClassCastException e) {
      progress *= 10;
    } catch (RuntimeException e) {
      progress = -progress;
    }
    return progress;
  }

  static String looked(int i) {
    try {
      return "" + risky(i);
    } catch (RuntimeException e) {
      return e + " " + Arrays.asList(e.getStackTrace());
    }
  }

  static void raise(int i) {
    if (i % 7 == 0) throw new Stop(i);
    try {
      if (i % 3 != 0) throw PREPARED[i % 4];
    } finally {
      cleanups++;
    }
  }

  static synchronized void raiseLocked(int i) { raise(i); }

  static long sorted(int i) {
    long total = 0;
    for (int k = i; k < i + 3; k++) {
      try {
        try {
          if (k % 2 == 0) raise(k); else raiseLocked(k);
          total += 100;
        } catch (Halt e) {
          continue;
        } catch (Stop e) {
          total += e.code;
          if (i > 500 && e.code == 1) throw e;
        }
      } catch (RuntimeException e) {
        total = total * 3 + (Thread.holdsLock(CaughtThrows.class) ? 1000 : e.getClass().getName().length());
      }
    }
    return total;
  }

  // Too deep to be inlined whole, so the VM unwinds it.
  static int descend(int depth, int i) {
    if (depth == 0) raise(i);
    try {
      return depth == 0 ? 0 : descend(depth - 1, i) + 1;
    } catch (Halt e) {
      if (depth < 4) throw e;
      return -depth;
    }
  }

  static int unwound(int i) {
    try {
      return descend(6, i);
    } catch (RuntimeException e) {
      return i;
    }
  }

  public static void main(String[] args) {
    long hash = 0;
    for (int i = 0; i < 800; i++) {
      hash = hash * 31 + ignored(i) + sorted(i) + looked(i).hashCode();
      if (i >= 780) System.out.println(looked(i));
    }
    for (int i = 0; i < 3000; i++) hash = hash * 31 + unwound(i);
    System.out.println(hash + " " + cleanups);
  }
}
