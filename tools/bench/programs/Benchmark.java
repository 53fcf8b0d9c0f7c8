// What every benchmark shares. Usage: NAME [ITERATIONS [PERCENT]], where PERCENT scales the work of one iteration.
// The checksum goes to stdout, and each iteration's time to stderr.
public abstract class Benchmark {
  private int percent = 100;
  private long seed;

  // Does one iteration's work, and returns a value that depends on all of it.
  abstract long run() throws Exception;

  final int scaled(int full) { return (int) Math.max(1, (long) full * percent / 100); }

  // The same sequence in every iteration, without java.util.Random's atomic updates.
  final int random(int bound) {
    seed = seed * 6364136223846793005L + 1442695040888963407L;
    return (int) ((seed >>> 32) * bound >>> 32);
  }

  // One of `vocabulary` made-up words, the low-numbered ones more often.
  final String word(int vocabulary) {
    StringBuilder word = new StringBuilder();
    for (int n = random(random(vocabulary) + 1) * 7 + 75; n > 0; n /= 75) {
      word.append("bcdfghklmnprstv".charAt(n % 15)).append("aeiou".charAt(n / 15 % 5));
    }
    return word.toString();
  }

  final void measure(String[] args) throws Exception {
    int iterations = args.length > 0 ? Integer.parseInt(args[0]) : 10;
    if (args.length > 1) percent = Integer.parseInt(args[1]);
    long checksum = 0;
    for (int i = 1; i <= iterations; i++) {
      seed = 1;
      long start = System.nanoTime();
      checksum = checksum * 31 + run();
      long micros = (System.nanoTime() - start) / 1000;
      System.err.println(new StringBuilder("iteration ").append(i).append(": ").append(micros).append(" us"));
    }
    System.out.println(checksum);
  }
}
