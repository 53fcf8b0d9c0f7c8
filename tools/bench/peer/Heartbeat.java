import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import javax.tools.ToolProvider;

/**
 * Fills the JVM with profiles, by running a main class or `javac ARGS...`, then beats every millisecond. It answers
 * each line of input with the longest gap between beats since the line before, in microseconds.
 */
public class Heartbeat {
  public static void main(String[] args) throws Exception {
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
    System.setIn(new ByteArrayInputStream(new byte[0]));
    String[] rest = Arrays.copyOfRange(args, 1, args.length);
    if (args[0].equals("javac")) {
      for (int i = 0; i < 3; i++) ToolProvider.getSystemJavaCompiler().run(null, null, null, rest);
    } else {
      var main = Class.forName(args[0]).getMethod("main", String[].class);
      main.setAccessible(true);
      main.invoke(null, (Object) rest);
    }

    AtomicLong longest = new AtomicLong();
    Thread heart = new Thread(() -> {
      for (long last = System.nanoTime(), now; ; last = now) {
        LockSupport.parkNanos(1_000_000);
        now = System.nanoTime();
        longest.accumulateAndGet(now - last, Math::max);
      }
    });
    heart.setDaemon(true);
    heart.start();
    System.out.println("beating");
    while (requests.readLine() != null) {
      Thread.sleep(20);  // a beat that was held up ends first
      System.out.println(longest.getAndSet(0) / 1000);
    }
  }
}
