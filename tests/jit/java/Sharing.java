// A helper whose call sees a class for each caller, and in the end a new one from one of them.
public class Sharing {
  interface Step { int of(int x); }
  record Plus(int n) implements Step { public int of(int x) { return x + n; } }
  record Minus(int n) implements Step { public int of(int x) { return x - n; } }
  record Times(int n) implements Step { public int of(int x) { return x * n; } }
  record Only(int n) implements Step { public int of(int x) { return n; } }

  static Step plus = new Plus(3), minus = new Minus(1), times = new Times(2);

  static long sum(Step step) {
    long sum = 0;
    for (int x = 0; x < 1000; x++) sum += step.of(x);
    return sum;
  }

  static long first() { return sum(plus); }
  static long second() { return sum(minus); }
  static long third() { return sum(times); }

  public static void main(String[] args) {
    long total = 0;
    for (int round = 0; round < 2000; round++) {
      if (round == 1999 && args.length > 0) times = new Only(7);
      total += first() + second() + third();
    }
    System.out.println(total);
  }
}
