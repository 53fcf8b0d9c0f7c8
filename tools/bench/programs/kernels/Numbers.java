package kernels;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.Random;

// Math, the boxes' static methods, large numbers, and numbers as text.
public final class Numbers {
  static final int[] INTS = Inputs.ints(10_000, 1 << 20, 1);
  static final long[] LONGS = Inputs.longs(10_000, 2);
  static final double[] DOUBLES = Inputs.doubles(10_000, 3);
  static final BigInteger LARGE = new BigInteger(1, Inputs.bytes(256, 4));

  public static long exactArithmetic() {
    long sum = 0;
    for (int value : INTS)
      sum = Math.addExact(sum, Math.multiplyExact((long) Math.subtractExact(value, 7), Math.multiplyExact(value, 3)));
    return sum;
  }

  public static long floorDivision() {
    long sum = 0;
    for (int value : INTS) sum += Math.floorMod(value - 500_000, 97) + Math.floorDiv(-value, 10);
    return sum;
  }

  public static long unsignedDivision() {
    long sum = 0;
    for (int i = 0; i < INTS.length; i++)
      sum += Long.remainderUnsigned(LONGS[i], INTS[i] + 1) + Integer.divideUnsigned(-INTS[i], i + 1);
    return sum;
  }

  public static long bitTricks() {
    long sum = 0;
    for (long value : LONGS)
      sum += Long.rotateLeft(value, 13) ^ Long.highestOneBit(value >>> 9) ^ Integer.reverse((int) value);
    return sum;
  }

  public static long doubleExtremes() {
    double sum = 0;
    for (int i = 1; i < DOUBLES.length; i++) sum += Math.max(DOUBLES[i], DOUBLES[i - 1]) - Math.min(DOUBLES[i], 0.5);
    return Double.doubleToLongBits(sum);
  }

  public static long rounding() {
    long sum = 0;
    for (double value : DOUBLES)
      sum += Math.round(value * 1000) + (long) Math.copySign(Math.signum(value), value - 0.5);
    return sum;
  }

  // These sums are rounded, as the last bit of each term is the VM's choice.
  public static long trigonometry() {
    double sum = 0;
    for (double value : DOUBLES) sum += Math.sin(value * 6) * Math.cos(value);
    return Math.round(sum * 1000);
  }

  public static long powersAndLogarithms() {
    double sum = 0;
    for (double value : DOUBLES) sum += Math.exp(value) + Math.log(value) + Math.pow(value, 1.7);
    return Math.round(sum * 1000);
  }

  public static long decimalLogarithms() {
    double sum = 0;
    for (double value : DOUBLES) sum += Math.log10(value);
    return Math.round(sum * 1000);
  }

  public static long randomNumbers() {
    Random random = new Random(1);
    long sum = 0;
    for (int i = 0; i < 10_000; i++) sum += random.nextInt(1000);
    return sum;
  }

  public static long integersAsText() {
    long sum = 0;
    for (int i = 0; i < 3000; i++)
      sum += Integer.parseInt(Integer.toString(INTS[i])) + Long.toString(LONGS[i]).length();
    return sum;
  }

  public static long doublesAsText() {
    double sum = 0;
    for (int i = 0; i < 500; i++) sum += Double.parseDouble(Double.toString(DOUBLES[i]));
    return Double.doubleToLongBits(sum);
  }

  public static long bigProducts() {
    long sum = 0;
    for (int i = 0; i < 200; i++) sum += LARGE.add(BigInteger.valueOf(i)).multiply(LARGE).longValue();
    return sum;
  }

  public static long bigShifts() {
    long sum = 0;
    for (int i = 0; i < 2000; i++) sum += LARGE.shiftLeft(i & 63).shiftRight(13).longValue();
    return sum;
  }

  public static long bigDecimals() {
    BigDecimal sum = BigDecimal.ZERO, rate = new BigDecimal("1.075");
    for (int i = 0; i < 3000; i++)
      sum = sum.add(BigDecimal.valueOf(INTS[i], 2).multiply(rate).setScale(2, RoundingMode.HALF_EVEN));
    return sum.unscaledValue().longValue();
  }

  public static long dates() {
    long sum = 0;
    for (int i = 0; i < 3000; i++) sum += LocalDate.ofEpochDay(INTS[i]).plusMonths(i).getDayOfWeek().ordinal();
    return sum;
  }

  public static long floatingRemainders() {
    double sum = 0;
    for (double value : DOUBLES) sum += value * 1000 % 7.5;
    return Double.doubleToLongBits(sum);
  }

  public static long squaresAndRoots() {
    double sum = 0;
    for (double value : DOUBLES) sum += Math.pow(value, 2) + Math.pow(value, 0.5);
    return Math.round(sum * 1000);
  }
}
