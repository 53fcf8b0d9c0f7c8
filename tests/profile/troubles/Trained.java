/** With an argument it is a training run, with four classes. Without, it makes 300 calls on one and waits. */
public class Trained {
  interface Step { int of(int x); }
  static class Up implements Step { public int of(int x) { return x + 1; } }
  static class Down implements Step { public int of(int x) { return x - 1; } }
  static class Twice implements Step { public int of(int x) { return x * 2; } }
  static class Half implements Step { public int of(int x) { return x / 2; } }

  static int sink;

  static int take(Step step, int x) { return step.of(x) + (x % 10 == 0 ? 1 : 2); }
  static int seldom(int x) { return x % 7 + sink; }
  static int never(int x) { return x % 9 + sink; }

  public static void main(String[] args) throws Exception {
    Step[] steps = {new Up(), new Down(), new Twice(), new Half()};
    if (args.length > 0) {
      for (int i = 0; i < 1_000_000; i++) sink += take(steps[i & 3], i);
      return;
    }
    for (int i = 0; i < 300; i++) sink += take(steps[0], i);
    for (int i = 0; i < 17; i++) sink += seldom(i);
    System.out.println("ready");
    System.in.read();
  }
}
