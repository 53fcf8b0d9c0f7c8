// Interface calls and type checks, at sites with one, two and five receiver classes.
public class Shapes extends Benchmark {
  interface Shape {
    int area();
    default boolean round() { return false; }
  }

  record Square(int side) implements Shape {
    public int area() { return side * side; }
  }

  record Rectangle(int width, int height) implements Shape {
    public int area() { return width * height; }
  }

  record Triangle(int base, int height) implements Shape {
    public int area() { return base * height / 2; }
  }

  record Circle(int radius) implements Shape {
    public int area() { return radius * radius * 355 / 113; }
    @Override public boolean round() { return true; }
  }

  record Frame(Shape outer, Shape inner) implements Shape {
    public int area() { return outer.area() - inner.area(); }
  }

  Shape[] make(int kinds) {
    Shape[] shapes = new Shape[1000];
    for (int i = 0; i < shapes.length; i++) {
      int size = 2 + random(50);
      shapes[i] = switch (random(kinds)) {
        case 0 -> new Square(size);
        case 1 -> new Rectangle(size, size + 3);
        case 2 -> new Triangle(size, 7);
        case 3 -> new Circle(size);
        default -> new Frame(new Square(size), new Circle(size / 2));
      };
    }
    return shapes;
  }

  static long totalArea(Shape[] squares) {
    long sum = 0;
    for (Shape shape : squares) sum += shape.area();
    return sum;
  }

  static long largestArea(Shape[] quadrilaterals) {
    int largest = 0;
    for (Shape shape : quadrilaterals) largest = Math.max(largest, shape.area());
    return largest;
  }

  static long paint(Shape[] mixed) {
    long sum = 0;
    for (Shape shape : mixed) {
      sum += shape.round() ? 2 * shape.area() : shape.area();
      if (shape instanceof Rectangle rectangle) sum += rectangle.width();
    }
    return sum;
  }

  long run() {
    Shape[] squares = make(1);
    Shape[] quadrilaterals = make(2);
    Shape[] mixed = make(5);
    long sum = 0;
    for (int i = scaled(2500); i > 0; i--) sum += totalArea(squares) + largestArea(quadrilaterals) + paint(mixed);
    return sum;
  }

  public static void main(String[] args) throws Exception { new Shapes().measure(args); }
}
