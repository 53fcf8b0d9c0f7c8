// One case for each thing that the runtime does otherwise than java, or that needs files beside the classes.
import java.lang.invoke.*;
import java.util.*;

public class Limits {
  public static class Provider implements Runnable {
    @Override
    public void run() {
      System.out.println("provided");
    }
  }

  public static void main(String[] args) throws Throwable {
    switch (args[0]) {
      case "jni" -> System.loadLibrary("sample");
      case "handle" -> MethodHandles.lookup().findStatic(Math.class, "random", MethodType.methodType(double.class));
      case "process" -> new ProcessBuilder("true").start();
      case "service" -> ServiceLoader.load(Runnable.class).forEach(Runnable::run);
      default -> System.out.println(System.getProperty(args[0]) + " " + Limits.class.desiredAssertionStatus());
    }
  }
}
