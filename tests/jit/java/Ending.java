// Ends in the way that its argument names, from inside a loop that has been compiled again.
public class Ending {
  static volatile boolean spinning = true;

  static void step(int i, String how) throws Exception {
    if (i < 99_999) return;
    System.out.println("ready");
    switch (how) {
      case "exit" -> System.exit(3);
      case "throw" -> throw new IllegalStateException("the end");
      case "thread" -> {
        new Thread(() -> System.exit(4)).start();
        Thread.currentThread().join();
      }
      case "hook" -> {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("flushed")));
        System.out.println("hooked");
        System.in.read();
      }
      case "read" -> System.in.read();
      case "spin" -> { while (spinning) {} }
      default -> {}
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 100_000; i++) step(i, args[0]);
  }
}
