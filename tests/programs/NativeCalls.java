// A JNI library of the program's own, in native_calls.cpp.
// Options: -Xmx32m
import java.nio.ByteBuffer;
import java.util.*;

public class NativeCalls {
  static long shared;
  double own = 0.5;

  static native double mix(byte a, char b, short c, int d, long e, float f, double g, boolean h, String i, int j,
      double k, double l, double m, double n, double o, double p, float q, long r);
  static native byte narrow(int value);
  static native byte narrow(long value);
  synchronized native Object[] callBack(int n, int[] numbers, String text);
  static native int fail(int how);
  static native void keep(Object strong, Object weak);
  static native Object kept(boolean weak);
  static native void lock(Object object, boolean enters);
  static native String fromNewThread();
  static native ByteBuffer reverse(ByteBuffer bytes);
  static native int registered(int n);
  static native void absent();

  float scale(float factor, long by, char unit, Object other) {
    int[][] garbage = new int[300][100];
    return (float) own * factor * by + unit + garbage.length + (Thread.holdsLock(this) ? other.hashCode() : 0);
  }

  static String threadName() { return Thread.currentThread().getName(); }
  static void raise() { throw new IllegalStateException("from Java"); }

  public static void main(String[] args) {
    System.loadLibrary("native_calls");
    NativeCalls self = new NativeCalls();
    int[] numbers = {1, 2, 3};
    Object[] last = null;
    double sum = 0;
    for (int n = 0; n < 400; n++) {
      sum += mix(
          (byte) n, (char) -n, (short) -n, n, 1L << 40, n / 4f, 0.25, n % 2 == 0, "text", 9, 1, 2, 3, 4, 5, 6, 7, -8);
      sum += narrow(n) + narrow((long) n) + registered(n);
      last = self.callBack(n, numbers, "a\0\u00e9\ud83d\ude00");
    }
    System.out.println(
        sum + " " + Arrays.toString(last) + " " + Arrays.toString(numbers) + " " + shared + " " + self.own);

    for (int how = 0; how <= 6; how++) {
      try {
        if (how == 6) absent();
        System.out.println(fail(how));
      } catch (RuntimeException | LinkageError e) {
        System.out.println(e.getClass().getName() + " " + (how < 3 ? e.getMessage() : "") + " " + e.getStackTrace()[0]);
      }
    }

    keep(new StringBuilder("strong"), new StringBuilder("weak"));
    System.gc();
    System.out.println(kept(false) + " " + kept(true));

    Object inner = new Object();
    synchronized (self) { lock(inner, true); }
    System.out.println(Thread.holdsLock(self) + " " + Thread.holdsLock(inner) + " " + fromNewThread());
    synchronized (inner) {
      lock(inner, false);
      System.out.println(Thread.holdsLock(inner));
    }
    System.out.println(Thread.holdsLock(inner) + " " + reverse(ByteBuffer.allocateDirect(4).putInt(0, 1)).getInt());
  }
}
