package kernels;

import java.lang.reflect.Method;

// Times kernels: the public static methods of the other classes here, each of which returns a checksum of its work.
// Usage: Runner ITERATIONS MILLISECONDS CLASS KERNEL..., where each kernel runs for at least that many of both.
// It prints a line for each: the name, the checksum, and the nanoseconds of the best iteration.
public final class Runner {
  // The kernels take turns, so that a compiler in the background has caught up by the last round.
  private static final int ROUNDS = 3;

  private final Method kernel;
  private final Object checksum;
  private long best = Long.MAX_VALUE;

  private Runner(Method kernel) throws Exception {
    this.kernel = kernel;
    checksum = kernel.invoke(null);
  }

  private void run(int iterations, long nanos) throws Exception {
    long end = System.nanoTime() + nanos;
    for (int i = 0; i < iterations || System.nanoTime() < end; i++) {
      long start = System.nanoTime();
      Object result = kernel.invoke(null);
      best = Math.min(best, System.nanoTime() - start);
      if (!result.equals(checksum)) throw new IllegalStateException(kernel + " gave " + checksum + ", then " + result);
    }
  }

  public static void main(String[] args) throws Exception {
    int iterations = Integer.parseInt(args[0]);
    long nanos = Long.parseLong(args[1]) * 1_000_000;
    Class<?> group = Class.forName("kernels." + args[2]);
    Runner[] runners = new Runner[args.length - 3];
    for (int i = 0; i < runners.length; i++) runners[i] = new Runner(group.getMethod(args[i + 3]));
    for (int round = 0; round < ROUNDS; round++)
      for (Runner runner : runners) runner.run((iterations + ROUNDS - 1) / ROUNDS, nanos / ROUNDS);
    for (Runner runner : runners)
      System.out.println(runner.kernel.getName() + " " + runner.checksum + " " + runner.best);
  }
}
