import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import jdk.vm.ci.meta.ResolvedJavaMethod;
import jdk.vm.ci.runtime.JVMCI;

// Calls work() CALLS times, with ITERATIONS of its loop in each. It writes byte 1 before each call and byte 2 in each
// iteration, unbuffered, so that the lines of -XX:+PrintCompilation fall between them. Before each byte it asks JVMCI
// whether the profile is mature, and writes the line "mature" the first time that it is.
public class TierUp {
  static final FileOutputStream out = new FileOutputStream(FileDescriptor.out);
  static ResolvedJavaMethod watched;

  static void mark(int value) throws IOException {
    if (watched != null && watched.getProfilingInfo().isMature()) {
      out.write("mature\n".getBytes());
      watched = null;
    }
    out.write(value);
  }

  static void work(int iterations) throws IOException {
    for (int i = 0; i < iterations; i++) mark(2);
  }

  public static void main(String[] args) throws Exception {
    watched = JVMCI.getRuntime().getHostJVMCIBackend().getMetaAccess()
        .lookupJavaMethod(TierUp.class.getDeclaredMethod("work", int.class));
    for (int call = Integer.parseInt(args[0]), iterations = Integer.parseInt(args[1]); call > 0; call--) {
      mark(1);
      work(iterations);
    }
  }
}
