import javax.tools.ToolProvider;

/** Runs javac on the arguments, again and again. */
public class KeepsCompiling {
  public static void main(String[] args) {
    for (boolean first = true; ToolProvider.getSystemJavaCompiler().run(null, null, null, args) == 0; first = false)
      if (first) System.out.println("ready");
  }
}
