// Rhino runs a script at some level of optimization, and compiles it only once.
import java.nio.file.*;
import org.mozilla.javascript.*;

public class Evaluate {
  private static Script script;

  public static void main(String[] args) throws Exception {
    try (Context context = Context.enter()) {
      context.setOptimizationLevel(Integer.parseInt(args[0]));
      if (script == null) script = context.compileString(Files.readString(Path.of(args[1])), args[1], 1, null);
      System.out.println(Context.toString(script.exec(context, context.initStandardObjects())));
    }
  }
}
