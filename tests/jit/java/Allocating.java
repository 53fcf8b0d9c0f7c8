// One method for each way to allocate. Each runs ROUNDS times, which is enough to reach the highest tier.
public class Allocating {
  static final int ROUNDS = 60_000;
  static Object sink;

  static class Point { int x, y; }
  static class Wide { long a, b, c; }

  static void instance() { sink = new Point(); }
  static void longs(int length) { sink = new long[length]; }
  static void bytes(int length) { sink = new byte[length]; }
  static void points(int length) { sink = new Point[length]; }
  static void grid() { sink = new int[3][5]; }
  static void copy(char[] original) { sink = original.clone(); }
  static void reflect() { sink = java.lang.reflect.Array.newInstance(double.class, 4); }
  static void never() { sink = new Wide(); }

  // An optimizer could do without both objects.
  static int unused(int value) {
    new Wide();
    Point point = new Point();
    point.x = value;
    return point.x;
  }

  // The array is needed only after a deoptimization.
  static void escapes(int round) {
    int[] pair = {round, round};
    if (round == 55_000) sink = pair;
  }

  // The second arm first runs in code that has left it out.
  static void phases(int round) { sink = round < 50_000 ? new Point() : new Wide(); }

  static void refused(int length) {
    try {
      sink = new short[length];
    } catch (NegativeArraySizeException e) {
      sink = null;
    }
  }

  public static void main(String[] args) {
    char[] letters = new char[20];
    for (int round = 0; round < ROUNDS; round++) {
      instance();
      longs(round % 100);
      bytes(round % 30);
      points(round % 3);
      grid();
      copy(letters);
      reflect();
      unused(round);
      escapes(round);
      phases(round);
      refused(round % 1000 == 999 ? -1 : 4);
    }
    if (args.length > 0) System.out.printf("%s%n", Allocating.class.getMethods().length);  // runs more of the JDK
  }
}
