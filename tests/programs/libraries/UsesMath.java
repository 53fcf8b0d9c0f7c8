import java.util.Arrays;
import org.apache.commons.math3.analysis.integration.SimpsonIntegrator;
import org.apache.commons.math3.analysis.interpolation.SplineInterpolator;
import org.apache.commons.math3.analysis.solvers.BrentSolver;
import org.apache.commons.math3.distribution.GammaDistribution;
import org.apache.commons.math3.fraction.BigFraction;
import org.apache.commons.math3.linear.*;
import org.apache.commons.math3.optim.linear.*;
import org.apache.commons.math3.optim.nonlinear.scalar.GoalType;
import org.apache.commons.math3.primes.Primes;
import org.apache.commons.math3.random.MersenneTwister;
import org.apache.commons.math3.util.FastMath;

// Commons Math: linear algebra, solvers, distributions, fractions, and an error message from a resource bundle.
public class UsesMath {
  public static void main(String[] args) {
    MersenneTwister random = new MersenneTwister(1);
    RealMatrix matrix = new Array2DRowRealMatrix(12, 12);
    for (int i = 0; i < 144; i++) matrix.setEntry(i / 12, i % 12, random.nextGaussian());
    System.out.println(new LUDecomposition(matrix).getDeterminant());
    System.out.println(new SingularValueDecomposition(matrix).getConditionNumber());
    System.out.println(new EigenDecomposition(matrix.multiply(matrix.transpose())).getRealEigenvalue(0));
    System.out.println(new BrentSolver(1e-12).solve(100, x -> FastMath.cos(x) - x, 0, 1));
    System.out.println(new SimpsonIntegrator().integrate(100000, x -> FastMath.exp(-x * x), 0, 3));
    System.out.println(
        new SplineInterpolator().interpolate(new double[] {0, 1, 2, 4}, new double[] {1, 3, 2, 5}).value(3));
    System.out.println(new GammaDistribution(random, 3, 2).inverseCumulativeProbability(0.9));
    LinearConstraintSet limits =
        new LinearConstraintSet(new LinearConstraint(new double[] {1, 2}, Relationship.LEQ, 14));
    System.out.println(Arrays.toString(new SimplexSolver()
                                           .optimize(new LinearObjectiveFunction(new double[] {3, 4}, 0), limits,
                                               GoalType.MAXIMIZE, new NonNegativeConstraint(true))
                                           .getPoint()));
    BigFraction harmonic = BigFraction.ZERO;
    for (int i = 1; i <= 40; i++) harmonic = harmonic.add(new BigFraction(1, i));
    System.out.println(harmonic + " " + Primes.primeFactors(1234567890));
    try {
      matrix.multiply(new Array2DRowRealMatrix(3, 3));
    } catch (IllegalArgumentException e) {
      System.out.println(e.getMessage());
    }
  }
}
