// Static, special, final, virtual and interface calls, at sites that see one, two and many receivers.
public class Calls {
  interface Shape {
    int area(int scale);
  }

  abstract static class Base implements Shape {
    int name() { return 1 + secret(); }
    private int secret() { return area(1) & 1; }
    final int fixed(int x) { return x > 5 ? x : -x; }
  }

  static class Square extends Base {
    public int area(int scale) { return scale * scale; }
  }

  static class Cube extends Square {
    @Override public int area(int scale) { return super.area(scale) * 6; }
    @Override int name() { return super.name() + 10; }
  }

  static class Tile extends Square {}

  static final class Line extends Base {
    public int area(int scale) { return scale % 2 == 0 ? 0 : 1; }
  }

  static int one(Shape shape) { return shape.area(2); }
  static int two(Shape shape) { return shape.area(3); }
  static int many(Shape shape) { return shape.area(4); }
  static int virtual(Base base) { return base.name() + base.area(5) + base.fixed(7); }
  static int exact(Line line) { return line.area(3) + line.name(); }
  static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
  static boolean even(int n) { return n == 0 || odd(n - 1); }
  static boolean odd(int n) { return n != 0 && even(n - 1); }

  public static void main(String[] args) {
    Base[] shapes = {new Square(), new Cube(), new Tile(), new Line()};
    long sum = 0;
    for (int i = 0; i < 20000; i++) {
      sum += one(shapes[0]) + two(shapes[i % 10 == 9 ? 0 : 1]) + many(shapes[i & 3]) + virtual(shapes[3 - (i & 3)]);
      sum += exact((Line) shapes[3]) + new Tile().area(i & 7);
    }
    System.out.println(sum);
    System.out.println(fibonacci(22));
    System.out.println(even(1001));
  }
}
