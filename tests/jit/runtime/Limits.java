// One case for each thing that the runtime does otherwise than java, or that needs files beside the classes.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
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
      case "heap dump" -> {
        try {
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap("heap.hprof", true);
        } catch (UnsupportedOperationException e) {
          System.out.println(e.getClass().getName() + " in " + e.getStackTrace()[0].getMethodName());
        }
      }
      case "service" -> ServiceLoader.load(Runnable.class).forEach(Runnable::run);
      default -> System.out.println(System.getProperty(args[0]) + " " + Limits.class.desiredAssertionStatus());
    }
  }
}
