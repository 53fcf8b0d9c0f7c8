import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.function.IntUnaryOperator;

/** A megamorphic call that a line on stdin adds to a workload. It then takes a fifth of each caller's CPU time. */
public class Planted {
  static final IntUnaryOperator[] RULES = {x -> x + 1, x -> x ^ 2, x -> x - 3, x -> x * 5};
  static final ThreadLocal<long[]> LAST_END = ThreadLocal.withInitial(() -> new long[] {now()});
  static volatile boolean isOn;
  static volatile int sink;

  static long now() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  static int applyRules(int x) {
    for (int i = 0; i < 4000; i++) x = RULES[i & 3].applyAsInt(x);
    return x;
  }

  static void work() {
    if (!isOn) return;
    long[] last = LAST_END.get();
    long start = now();
    while (now() - start < (start - last[0]) / 4) sink = applyRules(sink);
    last[0] = now();
  }

  static void obey() throws IOException {
    System.out.println("ready");
    while (System.in.read() >= 0) isOn = true;
    System.exit(0);
  }
}
