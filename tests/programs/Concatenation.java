// String concatenation of every type, with the recipe's own marker characters among the constants.
public class Concatenation {
  static class Named {
    final String name;
    Named(String name) { this.name = name; }
    @Override public String toString() { return name; }
  }

  public static void main(String[] args) {
    byte b = -8;
    short s = 300;
    char c = 'x';
    int i = Integer.MIN_VALUE;
    long j = Long.MIN_VALUE;
    boolean z = true;
    String none = null;
    System.out.println("b=" + b + " s=" + s + " c=" + c + " i=" + i + " j=" + j + " z=" + z + " " + none + null);
    System.out.println(1 + 2 + "" + c + 1 + (char) (c + 1) + (c + 1));
    System.out.println(new Named("a") + "|" + new Named(null) + "|" + (Object) none);
    System.out.println(("\u0001" + i + "\u0002" + c + "\u0001\u0000").hashCode());
    System.out.println(("\u00e9" + c + '\u20ac' + s + "\ud83d\ude00").hashCode());
    float f = 1.1f;
    double d = 1e-5;
    System.out.println(f + " " + d + " " + -0.0 * d + " " + d / 0 + " " + (f - f) / 0 + " " + 1e7 * f);
    String text = "";
    for (int k = 0; k < 20000; k++) text = (text.length() > 30 ? "" : text) + k + ',';
    System.out.println(text);
    int hash = 0;
    for (int length = 200; length < 300; length++) {
      String part = "abcdefg".repeat(50).substring(0, length);
      hash = hash * 31 + (part + j + (char) length + i).hashCode() + (c + part + text).hashCode();
      hash = hash * 31 + ("\u03b1" + z + part + none + b + s + j + c).hashCode();
    }
    // What comes next on the heap must still be zero, after a short result and after one that turns out long or wide.
    String[] parts = new String[40];
    for (int k = 0; k < parts.length; k++) parts[k] = new String("qrstuvw\u00ff".repeat(k).substring(0, k * k % (8 * k + 1)));
    for (int k = 0; k < 3000; k++) {
      String joined = parts[k % 40] + k + parts[k % 37] + (k % 3 == 0 ? '\u20ac' : '!') + parts[k % 5];
      for (long word : new long[80]) hash += word != 0 ? 1 : 0;
      hash = hash * 31 + joined.hashCode();
    }
    System.out.println(hash);
    System.out.println((text + "") == text);
    System.out.println("con" + "stant" == "constant");
  }
}
