// Calls a main method again and again. Usage: Repeat SECONDS CLASS ARGUMENT...
// It prints what the first call printed, and on standard error each call's end and length in microseconds.
import java.io.*;
import java.lang.reflect.Method;
import java.util.Arrays;

public class Repeat {
  private static final int FEWEST_CALLS = 40;

  public static void main(String[] args) throws Exception {
    PrintStream console = System.out;
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    System.setOut(new PrintStream(output, true));
    long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000;
    Method main = Class.forName(args[1]).getMethod("main", String[].class);
    Object arguments = Arrays.copyOfRange(args, 2, args.length);
    for (int call = 0; call < FEWEST_CALLS || System.nanoTime() < end; call++) {
      long start = System.nanoTime();
      main.invoke(null, arguments);
      long micros = (System.nanoTime() - start) / 1000;
      System.err.println("ended " + System.currentTimeMillis() * 1000 + " took " + micros);
      if (call == 0) output.writeTo(console);
      output.reset();
    }
  }
}
