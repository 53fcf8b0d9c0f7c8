// Calls one method so often, with shapes of one class and numbers of one sign.
public class Trained {
  interface Shape { int corners(); }
  record Square() implements Shape { public int corners() { return 4; } }
  record Triangle() implements Shape { public int corners() { return 3; } }

  static int weigh(Shape shape, int number) { return number < 0 ? -shape.corners() : shape.corners(); }

  public static void main(String[] args) throws Exception {
    Shape[] shapes = {new Square(), new Triangle()};
    int calls = Integer.parseInt(args[0]), shape = Integer.parseInt(args[1]), sign = Integer.parseInt(args[2]), sum = 0;
    for (int i = 0; i < calls; i++) sum += weigh(shapes[i < 50 ? 0 : shape], i < 50 ? 1 : sign);
    System.out.println(sum);
    if (args.length > 3) System.in.read();
  }
}
