package kernels;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

// Searching, comparing and building strings, short and long, in Latin-1 and in UTF-16.
public final class Strings {
  static final String LATIN = Inputs.text(Inputs.LATIN, 4096, 1), GREEK = Inputs.text(Inputs.GREEK, 4096, 2);
  static final String[] WORDS = Inputs.words(Inputs.LATIN, 1000, 12), SAME_WORDS = Inputs.words(Inputs.LATIN, 1000, 12);
  static final String[] GREEK_WORDS = Inputs.words(Inputs.GREEK, 1000, 12), LETTERS = Inputs.words("abc", 1000, 1);
  static final String SENTENCE = String.join(" ", WORDS);
  static final Pattern PATTERN = Pattern.compile("\\b[a-f]\\w*[x-z]\\b");

  static long find(String text, char wanted) {
    long sum = 0;
    for (int from = 0; from < 500; from++) sum += text.indexOf(wanted, from);
    return sum;
  }

  public static long indexOfChar() { return find(LATIN + "!", '!'); }

  public static long indexOfCharUtf16() { return find(GREEK + "!", '!'); }

  static long find(String text, String wanted) {
    long sum = 0;
    for (int from = 0; from < 100; from++) sum += text.indexOf(wanted, from);
    return sum;
  }

  public static long indexOfString() { return find(LATIN, LATIN.substring(4080)); }

  public static long indexOfStringUtf16() { return find(GREEK, GREEK.substring(4080)); }

  public static long indexOfLatin1InUtf16() { return find(GREEK + "needle", "needle"); }

  public static long searchShort() {
    long sum = 0;
    for (int round = 0; round < 10; round++)
      for (String word : WORDS) sum += word.indexOf('e') + (word.contains("ab") ? 1 : 0) + word.lastIndexOf('a');
    return sum;
  }

  static long countEqual(String[] some, String[] others) {
    long sum = 0;
    for (int round = 0; round < 20; round++)
      for (int i = 1; i < some.length; i++) sum += some[i].equals(others[i - round % 2]) ? i : 0;
    return sum;
  }

  public static long equalsShort() { return countEqual(WORDS, SAME_WORDS); }

  public static long equalsOneLetter() { return countEqual(LETTERS, LETTERS); }

  public static long equalsLong() {
    String[] copies = {new String(LATIN.toCharArray()), LATIN.substring(0, 4095) + "!"};
    long sum = 0;
    for (int round = 0; round < 2000; round++) sum += LATIN.equals(copies[round & 1]) ? round : 0;
    return sum;
  }

  static long compareNeighbours(String[] words, int rounds) {
    long sum = 0;
    for (int round = 0; round < rounds; round++)
      for (int i = 1; i < words.length; i++) sum += words[i].compareTo(words[i - 1]) * i;
    return sum;
  }

  public static long compareShort() { return compareNeighbours(WORDS, 20); }

  public static long compareShortUtf16() { return compareNeighbours(GREEK_WORDS, 20); }

  public static long compareLong() { return compareNeighbours(new String[] {LATIN + "a", LATIN + "b"}, 1000); }

  public static long compareLongUtf16() { return compareNeighbours(new String[] {GREEK + "a", GREEK + "b"}, 1000); }

  public static long compareMixed() { return compareNeighbours(new String[] {LATIN + "a", LATIN + "\u03b1"}, 500); }

  public static long ignoringCase() {
    long sum = 0;
    for (int i = 0; i < WORDS.length; i++)
      sum += WORDS[i].toUpperCase(Locale.ROOT).equalsIgnoreCase(SAME_WORDS[i]) ? i : 0;
    return sum;
  }

  public static long prefixes() {
    long sum = 0;
    for (int round = 0; round < 10; round++)
      for (String word : WORDS) sum += (word.startsWith("a") ? 1 : 0) + (word.endsWith("yz") ? 2 : 0);
    return sum;
  }

  static long hashParts(String text, int length, int rounds) {
    long sum = 0;
    for (int round = 0; round < rounds; round++) sum += text.substring(round, round + length).hashCode();
    return sum;
  }

  public static long hashShort() { return hashParts(LATIN, 7, 4000); }

  public static long hashLong() { return hashParts(LATIN, 3000, 50); }

  public static long hashLongUtf16() { return hashParts(GREEK, 3000, 50); }

  public static long charAt() {
    long sum = 0;
    for (int round = 0; round < 20; round++)
      for (int i = 0; i < LATIN.length(); i++) sum += LATIN.charAt(i) ^ GREEK.charAt(i);
    return sum;
  }

  static long throughChars(String[] texts, int rounds) {
    long sum = 0;
    for (int round = 0; round < rounds; round++)
      for (String text : texts) sum += new String(text.toCharArray()).charAt(text.length() / 2);
    return sum;
  }

  public static long charArraysShort() { return throughChars(WORDS, 5); }

  public static long charArraysLong() { return throughChars(new String[] {LATIN, GREEK}, 50); }

  public static long concatenation() {
    long sum = 0;
    for (int i = 0; i < 3000; i++) sum += (WORDS[i % 1000] + "=" + i + ';').length();
    return sum;
  }

  public static long concatenationOfTwo() {
    long sum = 0;
    for (int i = 0; i < 5000; i++) sum += (WORDS[i % 1000] + WORDS[i % 999]).charAt(1);
    return sum;
  }

  static long build(String[] words) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 5000; i++) text.append(words[i % 1000]).append(' ').append(i);
    return text.toString().length();
  }

  public static long builder() { return build(WORDS); }

  public static long builderUtf16() { return build(GREEK_WORDS); }

  public static long splitAndJoin() { return String.join(",", SENTENCE.split(" ")).hashCode(); }

  public static long replace() { return SENTENCE.replace('a', 'b').replace("bb", "c").hashCode(); }

  public static long stringSwitch() {
    long sum = 0;
    for (int round = 0; round < 20; round++) {
      for (String letter : LETTERS) {
        switch (letter) {
          case "a" -> sum += 1;
          case "b" -> sum *= 3;
          default -> sum ^= 5;
        }
      }
    }
    return sum;
  }

  public static long format() {
    long sum = 0;
    for (int i = 0; i < 200; i++) sum += String.format(Locale.ROOT, "%s: %5d", WORDS[i], i).length();
    return sum;
  }

  public static long regex() {
    long sum = 0;
    for (Matcher matcher = PATTERN.matcher(SENTENCE); matcher.find(); ) sum += matcher.end();
    return sum;
  }

  public static long containsShort() {
    long sum = 0;
    for (String word : WORDS) sum += (word.contains("ab") ? 1 : 0) + word.indexOf("e");
    return sum;
  }

  public static long concatenationUtf16() {
    long sum = 0;
    for (int i = 0; i < 1000; i++) sum += (GREEK_WORDS[i] + ": " + i).length();
    return sum;
  }
}
