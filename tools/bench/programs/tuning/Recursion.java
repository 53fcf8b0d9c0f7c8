// Calls: deep recursion with little work in each frame.
public class Recursion extends Benchmark {
  static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

  static int tak(int x, int y, int z) {
    return y >= x ? z : tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y));
  }

  static int queens(int all, int columns, int rising, int falling) {
    if (columns == all) return 1;
    int solutions = 0;
    for (int free = all & ~(columns | rising | falling); free != 0; free &= free - 1) {
      int bit = free & -free;
      solutions += queens(all, columns | bit, (rising | bit) << 1, (falling | bit) >> 1);
    }
    return solutions;
  }

  long run() {
    long sum = 0;
    for (int i = scaled(100); i > 0; i--) sum += fibonacci(22 + i % 2) + tak(18, 12, 6 + i % 2) + queens(511, 0, 0, 0);
    return sum;
  }

  public static void main(String[] args) throws Exception { new Recursion().measure(args); }
}
