import java.io.IOException;
import javax.tools.ToolProvider;

/** Runs javac on the arguments, again and again. */
public class Compiler {
  public static void main(String[] args) throws IOException {
    new Thread(() -> {
      while (ToolProvider.getSystemJavaCompiler().run(null, null, null, args) == 0) Planted.work();
    }).start();
    Planted.obey();
  }
}
