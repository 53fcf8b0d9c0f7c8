// Methods called once, whose loops get hot at each depth of nesting, so compiled code is entered in mid-loop.
public class NestedLoops {
  static long innermostHot(int n) {
    long sum = 0;
    double scale = 1;
    int[] seen = new int[3];
    for (int i = 0; i < 3; i++) {
      float bias = i * 0.5f;
      for (int j = 0; j < 2; j++) {
        for (int k = 0; k < n; k++) sum += (long) (k * scale + bias) ^ j;
        seen[i]++;
      }
      scale *= 1.5;
    }
    return sum + seen[2];
  }

  static long allWarm() {
    long sum = 0;
    for (int a = 0; a < 12; a++) {
      for (int b = a; b < 14; b++) {
        int c = 0;
        do {
          for (long d = 20; d > c; d -= 2) {
            for (char e = 'a'; e < 'i'; e++) sum += a * b - c + d * e;
          }
        } while (++c < 17);
      }
    }
    return sum;
  }

  static long inSequence(int n) {
    long sum = 0;
    String label = null;
    for (int i = 0; i < n; i++) sum += i;
    for (int i = n; i > 0; i--) sum ^= sum << 1 | i;
    try {
      for (int i = n;; i--) sum += n / i;
    } catch (ArithmeticException e) {
      for (int i = 0; i < n; i++) label = i % 2 == 0 ? "even" : "odd";
    }
    return sum + label.length();
  }

  // The loop runs while operands wait on the stack.
  static long underOperands(int n) {
    return 5L * n + switch (n & 1) {
      case 0 -> {
        long sum = 0;
        for (int i = 0; i < n; i++) sum += i % 7;
        yield sum;
      }
      default -> 0L;
    };
  }

  public static void main(String[] args) {
    System.out.println(innermostHot(70000));
    System.out.println(allWarm());
    System.out.println(inSequence(90000));
    System.out.println(underOperands(120000));
  }
}
