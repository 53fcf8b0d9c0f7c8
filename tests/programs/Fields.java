// Static, instance, volatile, hidden and inherited fields of each type.
public class Fields {
  interface Limits {
    int[] SHARED = {42};
  }

  static class Base implements Limits {
    static long created;
    byte b;
    long j;
    boolean z;
    int hidden = 1;
    Base() { created++; }
  }

  static class Derived extends Base {
    char c;
    double d;
    short s;
    float f;
    Derived next;
    int hidden = 2;
    volatile long counter;
  }

  static byte staticByte = -1;
  static char staticChar = 65535;
  static short staticShort = -2;
  static float staticFloat = 1.5f;
  static double staticDouble = 2.5;
  static volatile boolean staticFlag;

  static void bump(Derived x, int i) {
    x.b += i;
    x.j += (long) i << 20;
    x.z ^= i % 3 == 0;
    x.c -= i;
    x.d += 0.5;
    x.s += i * 7;
    x.f += 0.25f;
    x.counter++;
    staticByte -= 3;
    staticChar += 5;
    staticShort *= 3;
    staticFloat += 1;
    staticDouble -= 1;
    staticFlag = !staticFlag;
  }

  static int aliased(Derived a, Derived b) {
    a.hidden = 1;
    b.hidden = 2;
    int seen = a.hidden;
    overwrite(a);
    return seen * 10 + b.hidden;
  }

  static void overwrite(Derived x) { x.hidden = 7; }

  public static void main(String[] args) {
    Derived x = new Derived();
    System.out.println(x.next == null && !x.z && x.j == 0 && x.d == 0);
    System.out.println(x.hidden * 10 + ((Base) x).hidden);
    x.next = new Derived();
    int sum = 0;
    for (int i = 0; i < 20001; i++) {
      bump(x, i);
      sum += aliased(x, i % 4 == 0 ? x : x.next);
    }
    long[] values = {sum, x.b, x.j, x.z ? 1 : 0, x.c, (long) x.d, x.s, (long) x.f, x.counter, staticByte, staticChar,
        staticShort, (long) staticFloat, (long) staticDouble, staticFlag ? 1 : 0, Derived.created, Derived.SHARED[0]};
    for (long value : values) System.out.println(value);
  }
}
