// The methods of the golden listings.
public class Listed {
  interface Shape { int area(); }
  record Square(int side) implements Shape { public int area() { return side * side; } }

  static int larger(int a, int b) { return a > b ? a : b; }
  static int measure(Shape shape) { return shape.area(); }

  public static void main(String[] args) {
    larger(1, 2);
    Shape square = new Square(3);
    for (int i = 0; i < 8000; i++) measure(square);
  }
}
