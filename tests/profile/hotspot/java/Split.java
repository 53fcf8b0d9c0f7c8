import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Adler32;

/** Spends its time in ways that are known by construction. The argument says which. */
public class Split {
  static volatile long sink;

  // Three copies of one loop, in which each step waits for the last.
  static long half(long x, int n) {
    for (int i = 0; i < n; i++) x = (x ^ x >>> 7) * 0x9e3779b97f4a7c15L;
    return x;
  }

  static long third(long x, int n) {
    for (int i = 0; i < n; i++) x = (x ^ x >>> 7) * 0x9e3779b97f4a7c15L;
    return x;
  }

  static long sixth(long x, int n) {
    for (int i = 0; i < n; i++) x = (x ^ x >>> 7) * 0x9e3779b97f4a7c15L;
    return x;
  }

  static void round(int n) {
    sink = sixth(third(half(sink | 1, 3 * n), 2 * n), n);
  }

  static void rounds(int count, int n) {
    for (int i = 0; i < count; i++) round(n);
  }

  interface Step {
    int next(int x);
  }

  static final Step[] STEPS = {x -> x + 1, x -> x + 2, x -> x + 3, x -> x + 4};

  static int dispatch(int x) {
    for (int i = 0; i < 100_000; i++) x = STEPS[i & 3].next(x);
    return x;
  }

  static Object[] live;

  static void litter() {
    for (int i = 0; i < live.length; i += 7) live[i] = new long[8];
    System.gc();
  }

  static void deep(int depth) {
    if (depth == 0) rounds(100, 10_000);
    else deep(depth - 1);
    sink++;
  }

  // Thousands of threads sleep. The youngest wakes each second for a while, and does all the work.
  static void crowd() throws InterruptedException {
    for (int i = 0; i < 2000; i++) new Thread(null, () -> sleep(1_000_000), "idle", 256 << 10).start();
    CountDownLatch started = new CountDownLatch(1);
    new Thread(() -> {
      started.countDown();
      sleep(1500);
      while (true) rounds(1, 10_000);
    }).start();
    started.await();
  }

  static void sleep(long ms) {
    for (long end = System.nanoTime() + ms * 1_000_000; System.nanoTime() < end; )
      LockSupport.parkNanos(end - System.nanoTime());
  }

  public static void main(String[] args) throws InterruptedException {
    rounds(20_000, 100);
    if (args[0].equals("collector")) live = new Object[1 << 20];
    if (args[0].equals("crowd")) crowd();
    byte[] bytes = new byte[1 << 20];
    System.out.println("ready");
    while (true) {
      switch (args[0]) {
        case "dispatch": sink = dispatch((int) sink); break;
        case "collector": litter(); break;
        case "native": new Adler32().update(bytes); break;
        case "deep": deep(10_000); break;
        case "crowd": sleep(1_000_000); break;
        case "threads":
          Thread worker = new Thread(() -> rounds(200, 10_000));
          worker.start();
          worker.join();
          break;
        default: rounds(100, 10_000);
      }
    }
  }
}
