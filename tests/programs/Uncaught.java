// An exception that leaves a hot loop and then main: status 1, with counts whole.
public class Uncaught {
  static int sum(int[] values) {
    int sum = 0;
    for (int i = 0; i <= values.length; i++) {
      if (i % 5 == 0) sum += values[i];
    }
    return sum;
  }

  public static void main(String[] args) {
    try {
      System.out.println(sum(new int[150000]));
    } finally {
      System.out.println("unwinding");
    }
  }
}
