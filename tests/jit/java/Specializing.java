// One method for each kind of call and type check. Each runs ROUNDS times, which is enough to reach the highest tier.
public class Specializing {
  static final int ROUNDS = 63_000;

  interface Shape { int sides(); }
  static class A implements Shape { public int sides() { return 1; } }
  static class B extends A { public int sides() { return 2; } }
  static class C implements Shape { public int sides() { return 3; } }
  static class D implements Shape { public int sides() { return 4; } }
  static class E implements Shape { public int sides() { return 5; } }
  static class F implements Shape { public int sides() { return 6; } }

  static void take(Object first, long number, Object second) {}
  static void takeMany(Object a, Object b, Object c, Object d, Object e, Object f, Object g, Object h, Object i,
      Object j, Object k, Object l, Object m, Object n, Object o, Object p) {}

  static int six(Shape shape) { return shape.sides(); }
  static int late(Shape shape) { return shape.sides(); }
  static void arguments(Object first, Object second) { take(first, 0, second); }
  static void pairs(Object first, Object second) { take(first, 0, second); }
  static boolean isA(Object value) { return value instanceof A; }
  static Shape cast(Object value) { return (Shape) value; }
  static void store(Object[] array, Object value) { array[0] = value; }

  // More classes than there are registers.
  static void many(Object[] v) {
    takeMany(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11], v[12], v[13], v[14], v[15]);
  }

  public static void main(String[] args) {
    Shape[] kinds = {new A(), new B(), new C(), new D(), new E(), new F()};
    Shape[] mix = new Shape[21];  // one A, two Bs, and so on
    for (int kind = 0, next = 0; kind < kinds.length; kind++)
      for (int copy = 0; copy <= kind; copy++) mix[next++] = kinds[kind];
    Object[] values = {kinds[0], kinds[1], kinds[2], null};
    Object[] nested = new Object[30];  // int[], int[][], and so on
    for (int i = 0; i < nested.length; i++)
      nested[i] = java.lang.reflect.Array.newInstance(i == 0 ? int.class : nested[i - 1].getClass(), 0);
    Object[] target = new A[1];

    for (int round = 0; round < ROUNDS; round++) {
      six(mix[round % mix.length]);
      late(kinds[round < 50_000 ? 0 : round < 60_000 ? 1 : 2]);
      arguments("text", round % 3 == 0 ? null : kinds[2]);
      pairs(nested[round % 30], nested[round / 30 % 30]);
      many(nested);
      isA(values[round % 4]);
      try {
        cast(round < 62_900 ? kinds[3] : "text");
      } catch (ClassCastException e) {
        store(target, null);
      }
      store(target, kinds[round % 2]);
    }
  }
}
