import java.util.function.IntSupplier;

/**
 * Methods whose counts follow from the source. Each is first called with -1, which returns at once, because JDK 8 and
 * 11 do not profile a method's first call. The tests name lines of this file.
 */
public class Known {
  static final int ROUNDS = 7000;

  interface Shape { int area(); }
  static final class A implements Shape { public int area() { return 1; } }
  static final class B implements Shape { public int area() { return 2; } }
  static final class C implements Shape { public int area() { return 3; } }
  static final Shape[] SHAPES = {new A(), new B(), new C(), new C()};
  static int last;

  static int countBranch(int i) {
    if (i < 0) return 0;
    return i % 7 == 0 ? 1 : 2;
  }

  static int countSwitches(int i) {
    if (i < 0) return 0;
    switch (i % 5) { case 0: last = 1; break; case 1: last = 2; break; case 2: last = 3; break; default: }
    switch (i % 1000) { case 7: return 1; case 500: return 2; default: return 3; }
  }

  static int countReceivers(int i) {
    if (i < 0) return 0;
    int two = SHAPES[i % 10 == 9 ? 1 : 0].area();
    return two + SHAPES[i % 4].area();
  }

  static int countCasts(int i, Object value) {
    if (i < 0) return 0;
    return (CharSequence) value == null ? 0 : 1;
  }

  static int countLoop(int i) {
    if (i < 0) return 0;
    IntSupplier three = () -> 3;
    for (int j = 0; j < 3; j++) last += three.getAsInt() + "text".length();
    return last;
  }

  static int countDivisions(int i) {
    if (i < 0) return 0;
    try { return 100 / (i % 10); } catch (ArithmeticException e) { return 0; }
  }

  static int deoptimized(int i) {
    return i < 0 ? -1 : i + 1;
  }

  static int optimized(int i, Shape shape) {
    switch (i % 3) { case 0: return shape.area(); case 1: return 1; case 2: return 2; default: return 3; }
  }

  public static void main(String[] args) throws Exception {
    for (int i = -1; i < ROUNDS; i++) {
      countBranch(i);
      countSwitches(i);
      countReceivers(i);
      countCasts(i, i % 100 == 0 ? null : "text");
      countLoop(i);
      countDivisions(i);
      countOperands(i, new Object[1]);
    }
    for (int i = 0; i < 20000; i++) deoptimized(i);
    deoptimized(-1);
    for (int i = 0; i < 20000; i++) optimized(i, SHAPES[i % 2]);
    System.out.println("ready");
    System.in.read();
  }

  static int countOperands(int i, Object[] array) {
    if (i < 0) return 0;
    array[0] = SHAPES[0];
    return array[0] == SHAPES[i % 4] ? 1 : 0;
  }
}
