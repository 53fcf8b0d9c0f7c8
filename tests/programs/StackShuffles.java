// Expressions for which javac emits each dup and pop form, and values that wait on the stack across branches.
public class StackShuffles {
  int narrow;
  long wide;
  static double total;

  static long makeLong() { return 1L << 40; }
  static int makeInt() { return 3; }
  static int combine(int a, long b, int c, double d) { return (int) (a + b * 3 + c * 5 + d * 7); }

  long shuffle(int[] ints, long[] longs, double[] doubles, int i) {
    int a = narrow++; // dup_x1
    int b = ints[i & 1]++; // dup2, dup_x2
    long c = wide += i; // dup2_x1
    long d = longs[i & 1]--; // dup2_x2
    double e = doubles[0] = total += 0.5;
    makeLong(); // pop2
    makeInt(); // pop
    int f = i++ + i++ * --i;
    ints[i & 1] = i = 1;
    return a + b + c + d + (long) e + f + combine(a, a > 5 ? c : d, b % 2 == 0 ? i++ : -i, f % 3 == 0 ? e : 1);
  }

  public static void main(String[] args) {
    StackShuffles subject = new StackShuffles();
    int[] ints = new int[2];
    long[] longs = new long[2];
    double[] doubles = new double[1];
    long sum = 0;
    for (int i = 0; i < 20000; i++) sum = sum * 31 + subject.shuffle(ints, longs, doubles, i);
    System.out.println(sum);
  }
}
