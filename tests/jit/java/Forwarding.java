// A chain of calls that only forward, which is longer than MaxInlineLevel.
public class Forwarding {
  static int m0(int x) { return m1(x); }
  static int m1(int x) { return m2(x); }
  static int m2(int x) { return m3(x); }
  static int m3(int x) { return m4(x); }
  static int m4(int x) { return m5(x); }
  static int m5(int x) { return m6(x); }
  static int m6(int x) { return m7(x); }
  static int m7(int x) { return m8(x); }
  static int m8(int x) { return m9(x); }
  static int m9(int x) { return m10(x); }
  static int m10(int x) { return m11(x); }
  static int m11(int x) { return m12(x); }
  static int m12(int x) { return m13(x); }
  static int m13(int x) { return m14(x); }
  static int m14(int x) { return m15(x); }
  static int m15(int x) { return m16(x); }
  static int m16(int x) { return m17(x); }
  static int m17(int x) { return m18(x); }
  static int m18(int x) { return m19(x); }
  static int m19(int x) { return m20(x); }
  static int m20(int x) { return x * x + 3 * x + 7; }

  static int work(int x) { return m0(x & 7) + 1; }

  public static void main(String[] args) {
    long sum = 0;
    for (int i = 0; i < 80_000; i++) sum += work(i);
    System.out.println(sum);
  }
}
