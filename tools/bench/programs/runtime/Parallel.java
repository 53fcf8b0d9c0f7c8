// Shares a fixed amount of work among threads. Usage: Parallel computing|allocating|idle THREADS
// It prints a checksum, and on standard error the best time of several rounds.
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

public class Parallel {
  static long collatzSteps(long n) {
    long steps = 0;
    for (; n != 1; steps++) n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
    return steps;
  }

  static long work(String kind, int part) {
    long sum = 0;
    for (int i = 0; i < 5_000; i++) {
      if (kind.equals("allocating")) sum += LargeHeap.Node.of(10).size();
      else for (int n = 1; n <= 40; n++) sum += collatzSteps(part + 40L * i + n);
    }
    return sum;
  }

  public static void main(String[] args) throws Exception {
    Thread[] threads = new Thread[Integer.parseInt(args[1])];
    boolean idle = args[0].equals("idle");
    AtomicLong sum = new AtomicLong();
    long best = Long.MAX_VALUE;
    for (int round = 0; round < (idle ? 1 : 6); round++) {
      CountDownLatch started = new CountDownLatch(threads.length);
      long start = System.nanoTime();
      for (int t = 0; t < threads.length; t++) {
        int first = t;
        (threads[t] = new Thread(() -> {
          try {
            started.countDown();
            started.await();
            for (int part = first; !idle && part < 4; part += threads.length) sum.addAndGet(work(args[0], part));
          } catch (InterruptedException e) {
            throw new AssertionError(e);
          }
        })).start();
      }
      for (Thread thread : threads) thread.join();
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.println(sum);
    System.err.println("took " + best / 1_000_000 + " ms");
  }
}
