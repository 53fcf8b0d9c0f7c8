// Usage: Guessing SCENARIO PHASES. Each lets a method reach level 4 on one kind of input, then gives it another.
public class Guessing {
  // Of a phase: enough for level 4. Two phases are too few for main's loop to be compiled, with the method inlined.
  static final int CALLS = 8000;

  interface Shape { int sides(); }
  static class A implements Shape { public int sides() { return 1; } }
  static class B implements Shape { public int sides() { return 2; } }
  static class C implements Shape { public int sides() { return 3; } }

  static class Base { int value() { return 1; } }
  static class Left extends Base {}
  static class Middle extends Base {}
  static class Right extends Base {}
  static class Late extends Base { int value() { return 10; } }
  static class LateFactory { static Base make() { return new Late(); } }

  static int unstable_if(int x) { return x > 0 ? 1 : 2; }
  static int class_check(Shape shape) { return shape.sides(); }
  static int bimorphic(Shape shape) { return shape.sides(); }
  static int null_check(int[] array) { return array.length; }
  static int range_check(int[] array, int index) { return array[index]; }
  static int div0_check(int divisor) { return 1 / divisor; }
  static int constraint(Base base) { return base.value(); }

  static long osr() {
    long sum = 0;
    for (int i = 0; i < 200_000; i++) sum += i == 100_000 ? 7 : 1;
    return sum;
  }

  // Each phase takes an arm that no earlier one took.
  static int phases(int phase) {
    switch (phase) {
      case 0: return 1;
      case 1: return 2;
      case 2: return 3;
      case 3: return 4;
      case 4: return 5;
      case 5: return 6;
      case 6: return 7;
      default: return 8;
    }
  }

  public static void main(String[] args) {
    if (args[0].equals("osr")) {
      System.out.println(osr());
      return;
    }
    Shape[] shapes = {new A(), new B(), new C()};
    Base[] bases = {new Left(), new Middle(), new Right()};
    int[] one = {1};
    long sum = 0;
    for (int i = 0, end = CALLS * Integer.parseInt(args[1]); i < end; i++) {
      boolean changed = i >= CALLS;
      try {
        sum += switch (args[0]) {
          case "unstable_if" -> unstable_if(changed ? 0 : 1);
          case "class_check" -> class_check(shapes[changed ? 1 : 0]);
          case "bimorphic" -> bimorphic(shapes[changed ? 2 : i % 2]);
          case "null_check" -> null_check(changed ? null : one);
          case "range_check" -> range_check(one, changed ? 1 : 0);
          case "div0_check" -> div0_check(changed ? 0 : 1);
          case "constraint" -> constraint(changed ? LateFactory.make() : bases[i % 3]);
          default -> phases(i / CALLS % 8);
        };
      } catch (RuntimeException e) {
        sum += 100;
      }
    }
    System.out.println(sum);
  }
}
