// Loops that keep a running value in a field or an element, which other names, calls and throws reach as well.
import java.nio.ByteBuffer;

public class CarriedSums {
  static final class Totals implements Cloneable {
    double sum;
    long count;
    byte small;
    Totals next;

    void add(double value) { sum += value; count++; small += 37; }
    void halve() { sum /= 2; count = -count; }

    Totals copy() throws CloneNotSupportedException { return (Totals) clone(); }
    public String toString() { return sum + " " + count + " " + small + " " + (next == null); }
  }

  static int calls;

  static void withAlias(Totals totals, Totals other, int[] divisors) {
    for (int i = 0; i < divisors.length; i++) {
      totals.add(100 / divisors[i]);
      calls += i;
      if (i == 150) other.halve();
    }
  }

  static void intoElement(double[] out, int at, double[] in, int disturbed) {
    for (int i = 0; i < in.length; i++) {
      out[at] += in[i] / 4;
      if (i == 150) out[disturbed] = 1;
    }
  }

  static void throughBuffer(byte[] bytes, ByteBuffer buffer) {
    for (int i = 0; i < 200; i++) {
      bytes[2] = (byte) (bytes[2] + i);
      if (i == 150) buffer.putInt(0, 0x01020304);
    }
  }

  // The copies escape only at the end, when the code is hot.
  static double ofCopies(Totals first, int last) throws CloneNotSupportedException {
    double sum = 0;
    for (int i = 0; i < 200; i++) {
      Totals copy = first.copy();
      copy.add(i);
      if (i == last) first.next = copy;
      sum += copy.copy().sum + copy.small + first.count;
    }
    return sum;
  }

  public static void main(String[] args) throws Exception {
    Totals totals = new Totals(), other = new Totals();
    int[] divisors = new int[200];
    double[] out = new double[3], in = new double[200];
    byte[] bytes = new byte[4];
    for (int i = 0; i < 200; i++) in[i] = divisors[i] = i + 1;
    double copied = 0;
    for (int round = 0; round < 600; round++) {
      boolean isLate = round >= 580;
      divisors[170] = isLate && round % 3 == 0 ? 0 : 1;
      try {
        withAlias(totals, isLate ? totals : other, divisors);
      } catch (ArithmeticException e) {
        calls--;
      }
      intoElement(isLate ? in : out, 1, in, round & 1);
      throughBuffer(bytes, ByteBuffer.wrap(isLate ? bytes : new byte[4]));
      copied += ofCopies(totals, isLate ? 190 : -1);
      if (round % 50 == 0 || isLate)
        System.out.println(totals + " " + totals.next + " " + calls + " " + out[1] + " " + in[1] + " " + bytes[2] + " " + copied);
    }
  }
}
