import org.apache.commons.math3.linear.*;
import org.apache.commons.math3.ode.FirstOrderDifferentialEquations;
import org.apache.commons.math3.ode.nonstiff.ClassicalRungeKuttaIntegrator;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.commons.math3.transform.*;

// A real library: Commons Math solves linear systems, transforms signals, integrates and summarizes.
public class Numerics extends Benchmark {
  static final class Lorenz implements FirstOrderDifferentialEquations {
    public int getDimension() { return 3; }

    public void computeDerivatives(double time, double[] y, double[] slope) {
      slope[0] = 10 * (y[1] - y[0]);
      slope[1] = y[0] * (28 - y[2]) - y[1];
      slope[2] = y[0] * y[1] - 8 * y[2] / 3;
    }
  }

  double[] samples(int count) {
    double[] samples = new double[count];
    for (int i = 0; i < count; i++) samples[i] = random(2001) / 1000.0 - 1;
    return samples;
  }

  long run() {
    FastFourierTransformer fourier = new FastFourierTransformer(DftNormalization.STANDARD);
    double sum = 0;
    for (int round = scaled(80); round > 0; round--) {
      RealMatrix matrix = new Array2DRowRealMatrix(32, 32);
      for (int row = 0; row < 32; row++) matrix.setRow(row, samples(32));
      sum += new LUDecomposition(matrix).getSolver().getInverse().multiply(matrix).getTrace();
      sum += new QRDecomposition(matrix).getSolver().solve(new ArrayRealVector(samples(32))).getNorm();
      sum += fourier.transform(samples(2048), TransformType.FORWARD)[round % 2048].abs();
      DescriptiveStatistics statistics = new DescriptiveStatistics(samples(2000));
      sum += statistics.getPercentile(90) + statistics.getSkewness();
      double[] state = samples(3);
      new ClassicalRungeKuttaIntegrator(0.01).integrate(new Lorenz(), 0, state, 4, state);
      sum += state[2];
    }
    return Double.doubleToLongBits(sum);
  }

  public static void main(String[] args) throws Exception { new Numerics().measure(args); }
}
