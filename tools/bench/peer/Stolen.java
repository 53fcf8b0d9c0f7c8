/**
 * Reads the clock in a loop. For each line on stdin, prints the share of the time since the last that it was
 * interrupted.
 */
public class Stolen {
  // A shorter gap is the loop itself, and a longer one is another process's turn.
  static final long SHORTEST = 500, LONGEST = 200_000;
  static volatile boolean isAsked;

  static void count() {
    long ran = 0, stolen = 0;
    for (long last = System.nanoTime(); !isAsked; ) {
      long gap = System.nanoTime() - last;
      last += gap;
      if (gap < LONGEST) ran += gap;
      if (gap > SHORTEST && gap < LONGEST) stolen += gap;
    }
    isAsked = false;
    System.out.println((double) stolen / ran);
  }

  public static void main(String[] args) throws java.io.IOException {
    new Thread(() -> {
      while (true) count();
    }).start();
    System.out.println("ready");
    while (System.in.read() >= 0) isAsked = true;
    System.exit(0);
  }
}
