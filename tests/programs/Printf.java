// Formatted output in the default locale.
public class Printf {
  public static void main(String[] args) {
    System.out.printf("%d|%5d|%-5d|%05d|%+d|%,d%n", 1, 22, 333, -44, 5, 1234567890123L);
    System.out.printf("%x|%#X|%o|%c|%b|%%%n", -1, 255, 8, 'q', null);
    System.out.printf("%f|%.2f|%10.3e|%g|%,.1f|%.0f%n", Math.PI, 2.675, 12345.678, 0.00001234, 9876543.21, 0.5f);
    System.out.printf("%s|%10s|%-10S|%.3s|%2$s%n", java.util.List.of(1), "right", "left", "truncated");
    System.out.println(String.format("%8.3f|%f", Double.NaN, Double.NEGATIVE_INFINITY) + "%03d".formatted(7));
    try {
      System.out.printf("%d%n", "text");
    } catch (java.util.IllegalFormatException e) {
      System.out.println(e);
    }
  }
}
