// Floating-point arrays: matrix products and a relaxation stencil.
public class Matrices extends Benchmark {
  static final int SIZE = 64;

  static void multiply(double[][] a, double[][] b, double[][] product) {
    for (int i = 0; i < a.length; i++) {
      for (int j = 0; j < b[0].length; j++) {
        double sum = 0;
        for (int k = 0; k < b.length; k++) sum += a[i][k] * b[k][j];
        product[i][j] = sum;
      }
    }
  }

  static void relax(double[][] from, double[][] to) {
    for (int i = 1; i < from.length - 1; i++) {
      double[] above = from[i - 1], row = from[i], below = from[i + 1], result = to[i];
      for (int j = 1; j < row.length - 1; j++) result[j] = (above[j] + below[j] + row[j - 1] + row[j + 1]) * 0.25;
    }
  }

  double[][] matrix() {
    double[][] matrix = new double[SIZE][SIZE];
    for (double[] row : matrix) {
      for (int j = 0; j < SIZE; j++) row[j] = random(2000) / (1000.0 * SIZE);
    }
    return matrix;
  }

  long run() {
    double[][] a = matrix(), b = matrix(), c = matrix();
    double sum = 0;
    for (int i = scaled(100); i > 0; i--) {
      multiply(a, b, c);
      for (int pass = 0; pass < 16; pass++) {
        relax(c, b);
        relax(b, c);
      }
      sum += b[SIZE / 2][i % SIZE];
    }
    return Double.doubleToLongBits(sum);
  }

  public static void main(String[] args) throws Exception { new Matrices().measure(args); }
}
