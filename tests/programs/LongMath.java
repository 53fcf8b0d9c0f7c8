// Every long operation on every pair of edge values, with constants on both sides of the 32-bit immediate limit.
public class LongMath {
  static final long[] EDGES = {0, 1, -1, 2, -3, 7, 31, 32, 63, 64, 65, Integer.MAX_VALUE, Integer.MIN_VALUE,
      1L << 31, 1L << 32, 0xffffffffL, 0x123456789abcdefL, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1};

  static long apply(int op, long a, long b) {
    switch (op) {
      case 0: return a + b;
      case 1: return a - b;
      case 2: return a * b;
      case 3: return b == 0 ? 0 : a / b;
      case 4: return b == 0 ? 0 : a % b;
      case 5: return a << b;
      case 6: return a >> b;
      case 7: return a >>> b;
      case 8: return (a & b) * 3 + (a | b) * 5 + (a ^ b);
      case 9: return -a + ~b;
      case 10: return (int) a * 3L + (short) b + (char) a + (byte) b;
      case 11: return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a != b ? 16 : 0);
      case 12: return a / -1 + a / 2 * 3 + a / -4 * 5 + a / (1L << 40) * 7 + a / Long.MIN_VALUE * 11;
      case 13: return a / 3 + a / 7 * 3 + a / -10 * 5 + a / 1000000007L * 7 + a / Long.MAX_VALUE * 11;
      case 14: return a % -1 + a % 2 * 3 + a % (1L << 40) * 5 + a % 10 * 7 + a % 1000000007L + a % Long.MIN_VALUE;
      case 15: return (a + 0x7fffffffL) ^ (a + 0x80000000L) * 3 ^ (a - 0x80000000L) * 5 ^ (b - -0x80000000L) * 7;
      case 16: return (a & 0xffffffffL) + (a & 0x80000000L) * 3 + (b | 0xffffffff80000000L) + (b ^ 0x100000000L);
      case 17: return (a << 64) + (a << 32) * 3 + (a >> 65) * 5 + (a >>> -1) * 7 + (1L << b) + (a << 13 | a >>> 51);
      case 18: return ((int) a & 0xffffffffL) + ((int) a + (int) b) + (long) ((int) a >>> 0) * 3 + (int) (a >> 32);
      default: return (a > 0xffffffffL ? 1 : 0) | (a == 0x80000000L ? 2 : 0) | ((int) b == 0 ? 4 : 0) | (b < 0 ? 8 : 0);
    }
  }

  public static void main(String[] args) {
    for (int op = 0; op <= 19; op++) {
      long hash = 0;
      for (long a : EDGES) {
        for (long b : EDGES) hash = hash * 1000003 + apply(op, a, b) + (hash >>> 40);
      }
      System.out.println(hash);
    }
    System.out.println(apply(3, Long.MIN_VALUE, -1));
    System.out.println(apply(4, Long.MIN_VALUE, -1));
    long products = 0;
    for (int i = 0; i < 300; i++) {
      try {
        int pair = i - 200;  // the edges come once the code is hot
        long edge = EDGES[i % EDGES.length];
        products += Math.multiplyExact(pair < 0 ? -i : EDGES[pair / 3 % EDGES.length], pair < 0 ? edge >> 9 : edge);
      } catch (ArithmeticException e) {
        products = products * 31 + e.getMessage().length() + e.getStackTrace()[0].getLineNumber();
      }
    }
    System.out.println(products);
    int[] cells = {10, 20, 30};
    long dirtyHighHalf = 0x700000001L + args.length;
    System.out.println(cells[(int) dirtyHighHalf]);
  }
}
