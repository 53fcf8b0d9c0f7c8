import java.util.Arrays;
import javax.tools.ToolProvider;

/** Runs javac as often as the first argument says, with the other arguments, and waits for stdin to close. */
public class WarmsJavac {
  public static void main(String[] args) throws Exception {
    for (int left = Integer.parseInt(args[0]); left > 0; left--)
      if (ToolProvider.getSystemJavaCompiler().run(null, null, null, Arrays.copyOfRange(args, 1, args.length)) != 0)
        throw new AssertionError();
    System.out.println("ready");
    System.in.read();
  }
}
