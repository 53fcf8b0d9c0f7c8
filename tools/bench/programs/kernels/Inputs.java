package kernels;

import java.util.Random;

// Made-up data, the same in every run.
final class Inputs {
  static final String LATIN = "abcdefghijklmnopqrstuvwxyz";
  static final String GREEK = "\u03b1\u03b2\u03b3\u03b4\u03b5\u03b6\u03b7\u03b8\u03b9\u03ba\u03bb\u03bc\u03bd\u03be";

  static byte[] bytes(int count, int seed) {
    byte[] bytes = new byte[count];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  static int[] ints(int count, int bound, int seed) { return new Random(seed).ints(count, 0, bound).toArray(); }

  static long[] longs(int count, int seed) { return new Random(seed).longs(count).toArray(); }

  static double[] doubles(int count, int seed) { return new Random(seed).doubles(count).toArray(); }

  static float[] floats(int count, int seed) {
    Random random = new Random(seed);
    float[] floats = new float[count];
    for (int i = 0; i < count; i++) floats[i] = random.nextFloat();
    return floats;
  }

  static String text(String alphabet, int length, int seed) {
    StringBuilder text = new StringBuilder();
    for (int letter : ints(length, alphabet.length(), seed)) text.append(alphabet.charAt(letter));
    return text.toString();
  }

  static String[] words(String alphabet, int count, int longest) {
    int[] lengths = ints(count, longest, count);
    String[] words = new String[count];
    for (int i = 0; i < count; i++) words[i] = text(alphabet, lengths[i] + 1, i * 7919);
    return words;
  }

  // Looks at a few bytes only, so that it adds little to a kernel's time.
  static long sample(byte[] bytes) {
    long sum = bytes.length;
    for (int i = bytes.length - 1; i >= 0; i -= bytes.length / 8 + 1) sum = sum * 31 + bytes[i];
    return sum;
  }
}
