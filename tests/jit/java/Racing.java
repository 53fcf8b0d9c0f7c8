// Eight threads run through the same methods at once. The argument is how many steps each takes.
public class Racing {
  interface Shape { int corners(); }
  static final class Triangle implements Shape { public int corners() { return 3; } }
  static final class Square implements Shape { public int corners() { return 4; } }

  static volatile Object kept;
  static long total;

  static int step(int i) {
    Shape shape = i % 4 == 0 ? new Triangle() : new Square();
    if (i % 16 == 0) kept = shape;
    return shape.corners();
  }

  static void work(int steps) {
    long sum = 0;
    for (int i = 0; i < steps; i++) sum += step(i);
    synchronized (Racing.class) {
      total += sum;
    }
  }

  public static void main(String[] args) throws Exception {
    int steps = Integer.parseInt(args[0]);
    Thread[] threads = new Thread[8];
    for (int t = 0; t < threads.length; t++) threads[t] = new Thread(() -> work(steps));
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
    System.out.println(total);
  }
}
