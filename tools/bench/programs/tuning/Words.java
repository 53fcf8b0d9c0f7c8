import java.util.*;

// Strings: builds a text, splits it into words, counts them and writes a report.
public class Words extends Benchmark {
  String text() {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 2000; i++) {
      String word = word(600);
      if (i % 9 == 0) text.append(Character.toUpperCase(word.charAt(0))).append(word, 1, word.length());
      else text.append(word);
      text.append(i % 9 == 8 ? ".\n" : " ");
    }
    return text.toString();
  }

  static long report(String text) {
    Map<String, int[]> counts = new HashMap<>();
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      if (Character.isLetter(text.charAt(i))) continue;
      if (i > start) counts.computeIfAbsent(text.substring(start, i).toLowerCase(Locale.ROOT), w -> new int[1])[0]++;
      start = i + 1;
    }
    List<String> lines = new ArrayList<>();
    for (Map.Entry<String, int[]> entry : counts.entrySet()) lines.add(entry.getKey() + '=' + entry.getValue()[0]);
    Collections.sort(lines);
    long sum = String.join(",", lines).replace("a=", "A=").hashCode();
    for (String line : lines) sum += Integer.parseInt(line.substring(line.indexOf('=') + 1));
    for (String sentence : text.split("\n")) sum += sentence.indexOf("ba") + (sentence.endsWith("e.") ? 1 : 0);
    return sum;
  }

  long run() {
    long sum = 0;
    for (int i = scaled(60); i > 0; i--) sum += report(text());
    return sum;
  }

  public static void main(String[] args) throws Exception { new Words().measure(args); }
}
