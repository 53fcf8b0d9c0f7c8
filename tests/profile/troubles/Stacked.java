/** An endless loop, which with the argument "stacked" begins while the first argument of a call is on the stack. */
public class Stacked {
  static volatile long sink;

  static long add(long a, long b) { return a + b; }

  static long alone() {
    for (long i = 1; i != 0; i++) {
      if (i == 500_000) System.out.println("ready");
      sink = i;
    }
    return sink;
  }

  public static void main(String[] args) {
    if (!args[0].equals("stacked")) sink = add(1, alone());
    sink = add(1, switch (args.length) {
      default -> {
        for (long i = 1; i != 0; i++) {
          if (i == 500_000) System.out.println("ready");
          sink = i;
        }
        yield sink;
      }
    });
  }
}
