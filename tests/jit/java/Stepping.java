// For each line of input: takes 1,000 steps and says so, or at "spin" keeps busy until more input comes.
public class Stepping {
  static Object kept;

  static void step(int i) {
    if (i % 10 == 0) kept = new int[4];
  }

  static long mix(long value) {
    for (int i = 0; i < 100_000; i++) value = value * 31 + (value >>> 7);
    return value;
  }

  public static void main(String[] args) throws Exception {
    var in = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
    long sum = 0;
    for (String line; (line = in.readLine()) != null;) {
      for (int i = 0; i < 1000; i++) step(i);
      System.out.println("done " + line);
      while (line.equals("spin") && !in.ready()) sum = mix(sum + 1);
    }
    kept = sum;
  }
}
