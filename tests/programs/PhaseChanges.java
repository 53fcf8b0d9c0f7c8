// Each phase breaks a guess that the earlier ones invited, deep in inlined frames with live values around them.
public class PhaseChanges {
  interface Step { int next(int x); }
  static class Add implements Step { public int next(int x) { return x + 3; } }
  static class Twice implements Step { public int next(int x) { return x * 2; } }
  static class Flip implements Step { public int next(int x) { return ~x; } }
  static class Halve extends Add { @Override public int next(int x) { return x >> 1; } }

  static int effects;

  static int leaf(int phase, int x, Step step, Object tag, int[] table) {
    effects++;
    if (phase == 1) x += 17;
    x = step.next(x);
    if (tag instanceof String text) x += text.length();
    switch (phase) {
      case 6: x ^= 5; break;
      case 7: x -= 9; break;
      case 8: x *= 7; break;
    }
    try {
      return x + table[phase];
    } catch (NullPointerException | ArrayIndexOutOfBoundsException e) {
      return x - 1;
    }
  }

  static double middle(int phase, int x, Step step, Object tag, int[] table) {
    long wide = x * 3L;
    float real = x / 2f;
    synchronized (step) {
      return wide + (real + leaf(phase, x, step, tag, table)) * 0.5 + effects++;
    }
  }

  public static void main(String[] args) {
    Step[] steps = {new Add(), new Twice(), new Flip(), new Halve()};
    int[] table = new int[9];
    for (int phase = 0; phase < 11; phase++) {
      double sum = 0;
      for (int i = 0; i < 9000; i++) {
        Step step = steps[phase < 2 ? 0 : i % Math.min(phase, 4)];
        Object tag = phase < 4 ? "text" : phase == 4 ? null : step;
        int rarely = phase < 9 || i % 50 == 0 ? phase : 0;
        sum += middle(rarely, i, step, tag, rarely == 10 ? null : table);
      }
      System.out.println((long) sum);
    }
    System.out.println(effects);
  }
}
