// Subclasses that load only after code has assumed there were none, some while that code is on the stack.
public class LateLoading {
  interface Source { int read(); }
  static class OnlySource implements Source { public int read() { return count & 3; } }
  static class LateSource implements Source { public int read() { return count & 12; } }

  static class Base { int value(int x) { return x + 1; } }
  static class Quiet extends Base {}
  static class Loud extends Quiet { @Override int value(int x) { return x * 2; } }

  static class Leaf {}
  static class Twig extends Leaf {}

  // These return Object so that verifying a caller does not load the classes.
  static class Factory {
    static Object loud() { return new Loud(); }
    static Object source() { return new LateSource(); }
    static Object twig() { return new Twig(); }
  }

  static int count;
  static Base base = new Base();
  static Source source = new OnlySource();
  static Object leaf = new Leaf();

  static void advance() {
    if (++count == 70000) base = (Base) Factory.loud();
    if (count == 140000) source = (Source) Factory.source();
    if (count == 160000) leaf = Factory.twig();
  }

  static int step(int i) {
    int before = base.value(i);
    advance();
    return before + base.value(i) + source.read() + (leaf instanceof Leaf ? 1 : 0);
  }

  public static void main(String[] args) {
    long sum = 0;
    for (int i = 0; i < 180000; i++) sum += step(i) + base.value(3);
    System.out.println(sum);
  }
}
