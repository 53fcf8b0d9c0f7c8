package kernels;

// Exceptions that are thrown often and caught. No checksum uses a message, which C2 leaves out of hot implicit ones.
public final class Exceptions {
  static final int N = 2000;
  static final int[] NUMBERS = Inputs.ints(N, 8, 1);
  static final Object[] MIXED = {"one", 2, null, "four"};
  static final String[] DIGITS = {"12", "x", "345", "6789"};

  static final class Signal extends RuntimeException {
    final int value;

    Signal(int value) {
      super(null, null, false, false);
      this.value = value;
    }
  }

  static final Signal SHARED = new Signal(3);

  public static long nullPointer() {
    long sum = 0;
    for (int number : NUMBERS) {
      try {
        sum += MIXED[number & 2].hashCode();
      } catch (NullPointerException e) {
        sum++;
      }
    }
    return sum;
  }

  public static long indexOutOfBounds() {
    long sum = 0;
    for (int number : NUMBERS) {
      try {
        sum += DIGITS[number].length();
      } catch (ArrayIndexOutOfBoundsException e) {
        sum--;
      }
    }
    return sum;
  }

  public static long divisionByZero() {
    long sum = 0;
    for (int number : NUMBERS) {
      try {
        sum += 1000 / (number & 1);
      } catch (ArithmeticException e) {
        sum--;
      }
    }
    return sum;
  }

  public static long failedCast() {
    long sum = 0;
    for (int number : NUMBERS) {
      try {
        sum += ((String) MIXED[number & 1]).length();
      } catch (ClassCastException e) {
        sum--;
      }
    }
    return sum;
  }

  static int signalIfOdd(int number) {
    if (number % 2 != 0) throw new Signal(number);
    return number;
  }

  public static long caughtNearby() {
    long sum = 0;
    for (int number : NUMBERS) {
      try {
        sum += signalIfOdd(number);
      } catch (Signal signal) {
        sum -= signal.value;
      }
    }
    return sum;
  }

  public static long preallocated() {
    long sum = 0;
    for (int number : NUMBERS) {
      try {
        if (number > 3) throw SHARED;
        sum += number;
      } catch (Signal signal) {
        sum -= signal.value;
      }
    }
    return sum;
  }

  public static long throughFinally() {
    long sum = 0;
    for (int number : NUMBERS) {
      try {
        try {
          sum += signalIfOdd(number);
        } finally {
          sum *= 3;
        }
      } catch (Signal signal) {
        sum++;
      }
    }
    return sum;
  }

  static int descend(int depth) { return depth == 0 ? signalIfOdd(1) : descend(depth - 1) + 1; }

  public static long deepUnwinding() {
    long sum = 0;
    for (int i = 0; i < N / 10; i++) {
      try {
        sum += descend(10 + NUMBERS[i]);
      } catch (Signal signal) {
        sum += signal.value;
      }
    }
    return sum;
  }

  public static long withStackTrace() {
    long sum = 0;
    for (int i = 0; i < N / 4; i++) {
      try {
        if (NUMBERS[i] > 3) throw new IllegalStateException("too large");
      } catch (IllegalStateException e) {
        sum += e.getMessage().length();
      }
    }
    return sum;
  }

  public static long badNumbers() {
    long sum = 0;
    for (int i = 0; i < N / 2; i++) {
      try {
        sum += Integer.parseInt(DIGITS[NUMBERS[i] & 3]);
      } catch (NumberFormatException e) {
        sum--;
      }
    }
    return sum;
  }
}
