// javac, without the exit that its own main method ends in.
import java.util.spi.ToolProvider;

public class Compile {
  public static void main(String[] args) {
    System.out.println(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.out, args));
  }
}
