import java.math.*;

// BigInteger at sizes that reach its several multiplication and division algorithms, and BigDecimal.
public class BigNumbers {
  public static void main(String[] args) {
    BigInteger factorial = BigInteger.ONE;
    for (int i = 2; i <= 1200; i++) factorial = factorial.multiply(BigInteger.valueOf(i));
    BigInteger square = factorial.multiply(factorial.add(BigInteger.ONE));
    BigInteger[] parts = square.divideAndRemainder(BigInteger.valueOf(3).pow(3000).add(BigInteger.TWO));
    System.out.println(square.bitLength() + " " + parts[0].toString().hashCode() + " " + parts[1].bitCount());
    BigInteger prime = BigInteger.ONE.shiftLeft(127).subtract(BigInteger.ONE);
    BigInteger base = new BigInteger("-123456789012345678901234567890");
    System.out.println(base.modPow(prime.shiftRight(3), prime) + " " + base.modInverse(prime).toString(36));
    System.out.println(base.gcd(factorial) + " " + prime.sqrt() + " " + base.xor(prime).doubleValue());
    System.out.println(new BigDecimal(2).sqrt(new MathContext(50)) + " " + new BigDecimal(0.1));
    System.out.println(new BigDecimal("1234.5650").divide(new BigDecimal("7"), 10, RoundingMode.HALF_EVEN));
    try {
      BigDecimal.ONE.divide(new BigDecimal(3));
    } catch (ArithmeticException e) {
      System.out.println(e.getMessage());
    }
  }
}
