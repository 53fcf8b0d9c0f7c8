package kernels;

import java.lang.reflect.Method;
import java.util.Arrays;

// Times kernels: the public static methods of the other classes here, each of which returns a checksum of its work.
// Usage: Runner ITERATIONS MILLISECONDS CLASS KERNEL..., where each kernel runs for at least that many of both.
// It prints a line for each: the name, the checksum, and the nanoseconds of the best iteration.
public final class Runner {
  public static void main(String[] args) throws Exception {
    int iterations = Integer.parseInt(args[0]);
    long nanos = Long.parseLong(args[1]) * 1_000_000;
    Class<?> group = Class.forName("kernels." + args[2]);
    for (String name : Arrays.copyOfRange(args, 3, args.length)) {
      Method kernel = group.getMethod(name);
      Object checksum = kernel.invoke(null);
      long best = Long.MAX_VALUE, end = System.nanoTime() + nanos;
      for (int i = 0; i < iterations || System.nanoTime() < end; i++) {
        long start = System.nanoTime();
        Object result = kernel.invoke(null);
        best = Math.min(best, System.nanoTime() - start);
        if (!result.equals(checksum)) throw new IllegalStateException(name + " gave " + checksum + ", then " + result);
      }
      System.out.println(name + " " + checksum + " " + best);
    }
  }
}
