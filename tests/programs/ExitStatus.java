// System.exit from inside nested hot loops: the status is passed on, finally does not run, and counts are whole.
public class ExitStatus {
  static void check(int i, int j, long sum) {
    if (i == 400 && j == 123) {
      System.out.println(sum);
      System.exit(42);
    }
  }

  public static void main(String[] args) {
    long sum = 0;
    try {
      for (int i = 0;; i++) {
        for (int j = 0; j < 300; j++) {
          if ((i + j) % 3 == 0) sum += j;
          check(i, j, sum);
        }
      }
    } finally {
      System.out.println("not reached");
    }
  }
}
