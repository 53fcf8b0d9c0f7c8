import java.util.Arrays;

// Library methods that compilers replace with instructions, on the values where the two could differ.
public class Intrinsics {
  static final long[] EDGES = {0, 1, -1, 2, 0x80, 0xff00, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32,
      0x0123456789abcdefL, Long.MAX_VALUE, Long.MIN_VALUE};

  static long apply(int op, long a, long b) {
    int x = (int) a;
    int y = (int) b;
    switch (op) {
      case 0: return Integer.bitCount(x) + 100 * Long.bitCount(b);
      case 1: return Integer.numberOfLeadingZeros(x) + 100 * Long.numberOfLeadingZeros(b);
      case 2: return Integer.numberOfTrailingZeros(x) + 100 * Long.numberOfTrailingZeros(b);
      case 3: return Integer.reverseBytes(x) + Long.reverseBytes(b) + Short.reverseBytes((short) x) + Long.reverse(a);
      case 4: return Integer.rotateLeft(x, y) + Long.rotateRight(a, y) + Character.reverseBytes((char) y);
      case 5: return Math.min(x, y) + 3L * Math.max(x, y) + 5 * Math.min(a, b) + 7 * Math.max(a, b);
      case 6: return Math.abs(x) + 3 * Math.abs(b) + Long.signum(a);
      case 7: return Math.multiplyHigh(a, b) + Integer.compareUnsigned(x, y) + 3 * Long.compare(a, b);
      case 8: return Math.addExact(x, y) + Math.subtractExact(a, b);
      case 9: return Math.multiplyExact(x, y) + Math.multiplyExact(a, b) + Math.negateExact(x);
      case 10: return Math.floorDiv(a, b) + Math.floorMod(x, y) + Long.divideUnsigned(a, b);
      case 11:
        return Double.doubleToLongBits(Double.longBitsToDouble(a)) + Float.floatToIntBits(Float.intBitsToFloat(y));
      case 12: return Double.doubleToRawLongBits(Math.fma((double) x, 0.1, y)) + (long) Math.copySign(3.0, b);
      default: return java.util.Objects.hashCode(a) + "intrinsic".charAt(x) + "\u20acuro".charAt(y);
    }
  }

  static long bulk(int n) {
    byte[] bytes = new byte[n];
    long[] longs = new long[n];
    char[] chars = new char[n];
    Arrays.fill(bytes, (byte) 'a');
    Arrays.fill(longs, n / 2, n, -1L);
    Arrays.fill(chars, n % 2 == 0 ? 'a' : '\u0161');
    byte[] other = Arrays.copyOf(bytes, n);
    if (n > 0) other[n * 7 / 8] = -1;
    String narrow = new String(other, java.nio.charset.StandardCharsets.ISO_8859_1);
    String text = new String(chars);
    return Arrays.mismatch(bytes, other) + (Arrays.equals(longs, longs.clone()) ? 3 : 0) + Arrays.hashCode(longs)
        + narrow.compareTo(text) * 5L + text.compareTo(narrow) + narrow.indexOf(255) * 7 + narrow.indexOf("a\u00ff")
        + text.hashCode() + (text.equals(narrow) ? 11 : 0) + (text + "z").indexOf('z') + text.toCharArray().length
        + narrow.getBytes(java.nio.charset.StandardCharsets.UTF_8).length;
  }

  public static void main(String[] args) {
    for (int op = 0; op <= 13; op++) {
      long hash = 0;
      for (long a : EDGES) {
        for (long b : EDGES) {
          try {
            hash = hash * 1000003 + apply(op, a, b);
          } catch (ArithmeticException | StringIndexOutOfBoundsException e) {
            hash = hash * 31 + 1;
          }
        }
      }
      System.out.println(hash);
    }
    for (int n = 0; n < 70; n++) System.out.println(bulk(n));
  }
}
