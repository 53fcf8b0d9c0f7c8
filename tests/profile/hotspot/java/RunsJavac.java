import javax.tools.ToolProvider;

/** Fills the JVM with the profiles of a real program. The arguments go to javac. */
public class RunsJavac {
  public static void main(String[] args) {
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, args) != 0) throw new AssertionError();
  }
}
