import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** Loads the generated program in FOLDER so many TIMES, and calls each method a little: many profiles, soon. */
public class Copies {
  static final List<ClassLoader> LOADERS = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    for (int copy = 0; copy < Integer.parseInt(args[1]); copy++) {
      LOADERS.add(new URLClassLoader(new URL[] {new File(args[0]).toURI().toURL()}));
      var all = LOADERS.get(copy).loadClass("Wide").getDeclaredMethod("all", int.class);
      all.setAccessible(true);
      for (int i = 0; i < 8; i++) all.invoke(null, i);
    }
  }
}
