import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.function.Consumer;

/** Loads, runs and unloads classes without end. The argument is the path of Churn$Brief.class. */
public class Churn {
  public static class Brief implements Consumer<Object> {
    public void accept(Object value) {
      for (int i = 0; i < 20; i++) sink += value.hashCode();
    }
  }

  static class BriefLoader extends ClassLoader {
    Class<?> define(byte[] bytes) { return defineClass("Churn$Brief", bytes, 0, bytes.length); }
  }

  public static int sink;

  static void longLived(Consumer<Object> brief) {
    for (int i = 0; i < 3; i++) brief.accept(brief);
  }

  @SuppressWarnings("unchecked")
  public static void main(String[] args) throws Exception {
    byte[] bytes = Files.readAllBytes(Paths.get(args[0]));
    for (long round = 0; ; round++) {
      for (int i = 0; i < 40; i++)
        longLived((Consumer<Object>) new BriefLoader().define(bytes).getConstructor().newInstance());
      if (round == 1) System.out.println("ready");
      System.gc();
    }
  }
}
