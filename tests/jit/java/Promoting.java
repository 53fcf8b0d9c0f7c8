// Methods that get hot in unusual ways. The argument says which.
public class Promoting {
  static final RuntimeException THROWN = new RuntimeException();
  static final long KEY = 0x1234567812345678L;

  static long loops(long x) {
    for (int i = 0; i < 20_000_000; i++) x = x * 31 + (x >>> 7);
    return x;
  }

  static int catches(int i) {
    try {
      throw THROWN;
    } catch (RuntimeException e) {
      return i & 1;
    }
  }

  static synchronized long descends() {
    try {
      return descends() + 1;
    } catch (StackOverflowError e) {
      return 0;
    }
  }

  static int \uD835\uDC65() { return 1; }

  public static void main(String[] args) throws Exception {
    long sum = KEY + \uD835\uDC65();
    switch (args[0]) {
      case "loops" -> {
        for (int i = 0; i < 10; i++, Thread.sleep(20)) sum = loops(sum);
      }
      case "catches" -> {
        for (int i = 0; i < 20_000; i++) sum += catches(i);
      }
      case "descends" -> new Thread(null, () -> System.out.println(descends() > 1_000_000), "deep", 256 << 20).start();
      default -> {}
    }
  }
}
