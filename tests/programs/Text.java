import java.nio.charset.Charset;
import java.util.*;
import java.util.regex.*;

// Strings in both encodings, StringBuilder, parsing, charsets and regular expressions.
public class Text {
  public static void main(String[] args) {
    String line = "  The quick brown fox, 42 jumps; over 7 lazy dogs.  ";
    System.out.println(line.strip().toUpperCase(Locale.ROOT).replace("O", "0") + line.lastIndexOf("o"));
    System.out.println(Arrays.toString(line.trim().split("[ ,;.]+")) + String.join("-", "a", "b") + "ab".repeat(3));
    StringBuilder builder = new StringBuilder("abc").append(1.5).append(-7L).insert(1, true).reverse();
    builder.append('\u03a9').setCharAt(0, 'Z');
    System.out.println(builder.length() + " " + builder.toString().hashCode() + " " + builder.deleteCharAt(12));
    System.out.println(Integer.parseInt("-123") + Long.parseLong("ff", 16) + Double.parseDouble("1.25e2"));
    System.out.println(Long.toBinaryString(37) + " " + Integer.toHexString(-2) + " " + Double.toHexString(0.1));
    String wide = "na\u00efve \u20ac \ud83d\ude00\u0000";
    for (String name : new String[] {"UTF-8", "UTF-16", "UTF-16LE", "ISO-8859-1", "US-ASCII", "windows-1252"}) {
      byte[] bytes = wide.getBytes(Charset.forName(name));
      System.out.println(
          Base64.getEncoder().encodeToString(bytes) + new String(bytes, Charset.forName(name)).hashCode());
    }
    System.out.println(wide.codePointCount(0, wide.length()) + " " + wide.toUpperCase(Locale.ROOT).hashCode());
    Matcher matcher = Pattern.compile("(?<word>\\p{Alpha}+),? (\\d+)").matcher(line);
    while (matcher.find()) System.out.println(matcher.group("word") + "@" + matcher.start(2));
    System.out.println(line.replaceAll("(?i)\\b(\\w)(\\w*?)s?\\b", "$2$1") + "aaab".matches("(a+)+b|c{2,}"));
    try {
      Integer.parseInt("12x");
    } catch (NumberFormatException e) {
      System.out.println(e.getMessage());
    }
    try {
      Pattern.compile("(open");
    } catch (PatternSyntaxException e) {
      System.out.println(e.getDescription());
    }
  }
}
