import java.util.HashSet;
import java.util.Set;

// The generated methods of records, with sealed types and instanceof patterns.
public class Records {
  sealed interface Expr permits Literal, Sum {}
  record Literal(int value) implements Expr {
    Literal {
      if (value < 0) throw new IllegalArgumentException("negative");
    }
  }
  record Sum(Expr left, Expr right) implements Expr {}
  record Empty() {}
  record Everything(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text) {}

  static int evaluate(Expr expr) {
    if (expr instanceof Sum sum) return evaluate(sum.left()) + evaluate(sum.right());
    return expr instanceof Literal literal && literal.value() > 0 ? literal.value() : 0;
  }

  static Everything with(double d, String text) {
    return new Everything(true, (byte) -1, 'c', (short) 2, 3, 1L << 40, (float) d, d, text);
  }

  public static void main(String[] args) {
    Expr expr = new Sum(new Literal(1), new Sum(new Literal(0), new Literal(3)));
    System.out.println(expr + " = " + evaluate(expr) + ", hash " + expr.hashCode());
    System.out.println(new Empty() + " " + new Empty().hashCode() + " " + new Empty().equals(new Empty()));
    System.out.println(with(1.5, null) + " " + with(1.5, null).hashCode() + " " + with(2, "t").hashCode());
    System.out.println(with(Double.NaN, "a").equals(with(Double.NaN, new String("a"))));
    System.out.println(with(0.0, "a").equals(with(-0.0, "a")) || expr.equals(null) || expr.equals("other"));
    try {
      new Literal(-1);
    } catch (IllegalArgumentException e) {
      System.out.println(e.getMessage());
    }
    Set<Expr> distinct = new HashSet<>();
    for (int i = 0; i < 8000; i++) distinct.add(new Sum(new Literal(i % 13), new Literal(i % 17)));
    System.out.println(distinct.size());
  }
}
