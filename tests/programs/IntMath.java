// Every int operation on every pair of edge values, then with constant operands, which compilers strength-reduce.
public class IntMath {
  static final int[] EDGES = {0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 64, 127, 128, 255, 32767, 32768, 65535,
      1000000007, Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE + 1};

  static int apply(int op, int a, int b) {
    switch (op) {
      case 0: return a + b;
      case 1: return a - b;
      case 2: return a * b;
      case 3: return b == 0 ? 0 : a / b;
      case 4: return b == 0 ? 0 : a % b;
      case 5: return a << b;
      case 6: return a >> b;
      case 7: return a >>> b;
      case 8: return a & b;
      case 9: return a | b;
      case 10: return a ^ b;
      case 11: return -a + ~b;
      case 12: return (byte) a + (short) b * 3 + (char) (a - b);
      case 13: return (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0) | (a == b ? 16 : 0);
      case 14: return (a < 0 ? 1 : 0) | (a <= 0 ? 2 : 0) | (b > 0 ? 4 : 0) | (b >= 0 ? 8 : 0) | (a != 0 ? 16 : 0);
      case 15: return a / 1 + a / -1 * 3 + a / 2 * 5 + a / -2 * 7 + a / 16 * 11 + a / Integer.MIN_VALUE * 13;
      case 16: return a / 3 + a / 7 * 3 + a / -7 * 5 + a / 10 * 7 + a / 641 * 11 + a / Integer.MAX_VALUE * 13;
      case 17: return a % 1 + a % -1 * 3 + a % 2 * 5 + a % -8 * 7 + a % 7 * 11 + a % 1000 * 13 + a % Integer.MIN_VALUE;
      case 18: return a * 0 + (a * -1 ^ a * 3) + (a * 5 ^ a * 9) + (a * 8 ^ a * 31) + a * Integer.MIN_VALUE;
      case 19: return (a << 32) + (a << 33) * 3 + (a >> -1) * 5 + (a >>> 32) * 7 + (a >>> -1) * 11 + (1 << b);
      case 20: return (0 - a) + (100 - b) * 3 + (a - a) + (a ^ a) + (b & -1) + (a | 0) + (a - Integer.MIN_VALUE);
      case 21: return (a << 7 | a >>> 25) + (a << b | a >>> -b) + (a >>> 3 | a << 28);
      case 22: return (5 < a ? 1 : 0) | (5 >= b ? 2 : 0) | (a + 1 > a ? 4 : 0) | (a - b < 0 ? 8 : 0);
      default:
        a++;
        b -= 128;
        a += 30000;
        b -= 32768;
        return a * 31 + b;
    }
  }

  public static void main(String[] args) {
    for (int op = 0; op <= 23; op++) {
      long hash = 0;
      for (int a : EDGES) {
        for (int b : EDGES) hash = hash * 1000003 + apply(op, a, b);
      }
      System.out.println(hash);
    }
    int min = Integer.MIN_VALUE;
    int minusOne = -1;
    System.out.println(min / minusOne);
    System.out.println(min % minusOne);
    System.out.println(apply(3, min, minusOne));
  }
}
