// Comparing, searching, hashing and converting strings of both coders, with the odd character at each place.
import java.nio.*;
import java.nio.charset.*;
import java.util.*;

public class TextRoutines {
  static long hash;

  static void mix(long value) {
    hash = hash * 31 + value;
  }

  static void compare(String a, String b) {
    mix(a.compareTo(b) * 2 + (a.equals(b) ? 1 : 0));
    mix(new StringBuilder(b).compareTo(new StringBuilder(a)));
  }

  static void encode(Charset charset, char[] chars) {
    ByteBuffer bytes = ByteBuffer.allocate(chars.length + 2).put((byte) 1);
    mix(charset.newEncoder().encode(CharBuffer.wrap(chars), bytes, true).isError() ? bytes.position() : -1);
    mix(Arrays.hashCode(bytes.array()));
  }

  static void withOdd(String plain, int at, char odd) {
    char[] chars = plain.toCharArray();
    chars[at] = odd;
    String text = new String(chars), rest = text.substring(at + 1);
    mix(text.hashCode() + rest.hashCode());
    compare(text, plain);
    compare(text.substring(0, at), text);
    mix(text.indexOf(odd) + 1000 * text.indexOf(odd, at + 1) + text.indexOf(odd + 0x100));
    mix(text.indexOf(rest) + 1000 * text.indexOf(text.substring(at / 2, at + 1), 1) + plain.indexOf(text));
    mix(text.indexOf("aab", at / 2) + 1000 * text.indexOf(rest + 'a'));
    mix(new StringBuilder(plain).append(odd).insert(at, rest).toString().hashCode());
    if (at % 8 != 7) return;
    encode(StandardCharsets.ISO_8859_1, chars);
    encode(StandardCharsets.US_ASCII, chars);
    mix(Arrays.hashCode(text.getBytes(StandardCharsets.ISO_8859_1)));
    mix(new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).compareTo(text));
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
    for (String alphabet : List.of("aab", "ab\u0161")) {
      for (int length : new int[] {1, 4, 5, 8, 9, 12, 16, 17, 24, 25, 32, 33, 40, 63, 64, 72, 73, 105, 137}) {
        StringBuilder plain = new StringBuilder();
        for (int i = 0; i < length; i++) plain.append(alphabet.charAt(random.nextInt(3)));
        for (int at = length - 1; at >= 0; at -= length < 30 ? 1 : 1 + random.nextInt(length / 4))
          withOdd(plain.toString(), at, "\0\u0080\u00ff\u0100\uff61".charAt(random.nextInt(5)));
        // Equal, and then equal but for the zeros that pad an array.
        compare(plain.toString(), plain.toString());
        compare(plain.toString(), plain + "\0");
      }
      System.out.println(hash);
    }
    compare("", new String(new char[0]));
    System.out.println(hash + " " + "\u03b1\ud83d\ude00".indexOf(0x1f600) + " " + "\uffff".indexOf(-1));
    char[] few = new char[2];
    fails(() -> "\u03b1\u03b2\u03b3".getChars(0, 3, few, 0));
    fails(() -> "\u03b1\u03b2\u03b3".getChars(2, 1, few, 0));
    fails(() -> new StringBuilder("\u03b1").getChars(0, 1, few, -1));
    fails(() -> new String(few, 1, 2));
  }
}
