// StrictMath to the bit, and Math to the precision that its contract allows.
public class Transcendentals {
  public static void main(String[] args) {
    for (double x : new double[] {0, -0.0, 0.3, -0.75, 1, 2.5, 100, Double.POSITIVE_INFINITY, Double.NaN}) {
      double[] strict = {StrictMath.exp(x), StrictMath.pow(x, 1.5), StrictMath.cbrt(x), StrictMath.hypot(x, 2),
          StrictMath.sqrt(x), Math.pow(x, 2), Math.pow(x, 0.5), Math.pow(1, x), Math.IEEEremainder(x, 0.7),
          Math.ulp(x), Math.signum(x)};
      for (double value : strict) System.out.print(value + " ");
      double[] close = {Math.sin(x), Math.cos(x), Math.tan(x), Math.asin(x), Math.acos(x), Math.atan(x),
          Math.atan2(x, -1), Math.log(x), Math.log10(x), Math.log1p(x), Math.exp(x), Math.expm1(x), Math.sinh(x),
          Math.cosh(x), Math.tanh(x), Math.pow(2.5, x)};
      for (double value : close) System.out.print((float) value + " ");
      System.out.println();
    }
    int exact = 0, near = 0;
    for (int power = 0; power <= 22; power++) exact += Math.log10(Double.parseDouble("1e" + power)) == power ? 1 : 0;
    for (int i = 0; i < 1000; i++) {
      double x = Math.scalb(0.7 + i * 0.000801, i % 4 == 0 ? 2 * i - 1060 : 0), strict = StrictMath.log10(x);
      near += Math.abs(Math.log10(x) - strict) <= Math.ulp(strict) ? 1 : 0;
    }
    System.out.println(exact + " " + near);
    java.util.Random random = new java.util.Random(42);
    System.out.println(random.nextInt(1000) + " " + random.nextDouble() + " " + (float) random.nextGaussian());
  }
}
