// The library methods that the runtime replaces with C++, at every length around their block sizes and at their errors.
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.*;

public class ReplacedLoops {
  static long hash;

  static void mix(long value) {
    hash = hash * 31 + value;
  }

  static void strings(Random random, int length) {
    char[] chars = new char[length];
    for (int i = 0; i < length; i++) chars[i] = (char) ('a' + random.nextInt(3));
    String plain = new String(chars);
    for (char odd : new char[] {'d', '\u00e9', '\u20ac'}) {
      if (length > 0) chars[random.nextInt(length)] = odd;
      String text = new String(chars);
      mix(text.hashCode() + text.compareTo(plain) + (text.equals(plain) ? 1 : 0));
      mix(text.indexOf(odd, 2) + 1000 * text.indexOf("abc", length / 3));
      mix(Arrays.hashCode(text.toCharArray()) + Arrays.mismatch(chars, plain.toCharArray()));
      mix(Arrays.hashCode(text.getBytes(StandardCharsets.UTF_8)));
    }
  }

  static void arrays(int length) {
    byte[] bytes = new byte[length];
    double[] doubles = new double[length];
    Arrays.fill(bytes, (byte) -3);
    Arrays.fill(bytes, length / 3, length - length / 4, (byte) length);
    Arrays.fill(doubles, length / 5, length, -0.0);
    mix(Arrays.hashCode(bytes) + Arrays.hashCode(doubles));
    mix(Arrays.hashCode(Arrays.copyOf(new String[] {"a", "b", "c"}, length)));
  }

  static void numbers(Random random, int bits) {
    BigInteger x = new BigInteger(bits, random), y = new BigInteger(bits / 2 + 1, random);
    BigInteger allOnes = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
    for (BigInteger modulus : List.of(x.setBit(0), allOnes)) mix(x.add(y).modPow(y, modulus).hashCode());
    mix(x.multiply(y).hashCode() + x.pow(2).hashCode() + allOnes.multiply(allOnes).hashCode());
  }

  static void fails(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException e) {
      System.out.println(e);
    }
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    for (int length = 0; length <= 140; length++) {
      strings(random, length);
      arrays(length);
      numbers(random, 2 + 7 * length);
      if (length % 20 == 0) System.out.println(hash);
    }
    fails(() -> Arrays.fill((int[]) null, 1));
    fails(() -> Arrays.fill(new long[3], 2, 1, 0));
    fails(() -> Arrays.fill(new char[3], 0, 4, 'x'));
    fails(() -> Arrays.copyOf(new String[1], -1));
    fails(() -> Arrays.copyOf(new Object[] {1}, 1, String[].class));
  }
}
