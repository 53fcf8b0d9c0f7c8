// Litmus tests of the Java memory model. Each prints how many outcomes it saw that the model forbids.
import java.io.InputStream;
import java.lang.invoke.*;
import java.lang.reflect.Field;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import sun.misc.Unsafe;

public class Litmus {
  static final int BATCH = 100;

  static abstract class Trial {
    abstract void left();
    abstract void right();
    abstract boolean isForbidden();
  }

  static class StoreBuffering extends Trial {
    volatile int x, y;
    int sawX, sawY;
    void left() { x = 1; sawY = y; }
    void right() { y = 1; sawX = x; }
    boolean isForbidden() { return sawX == 0 && sawY == 0; }
  }

  static class FencedBuffering extends Trial {
    static final VarHandle X, Y;
    static {
      try {
        X = MethodHandles.lookup().findVarHandle(FencedBuffering.class, "x", int.class);
        Y = MethodHandles.lookup().findVarHandle(FencedBuffering.class, "y", int.class);
      } catch (ReflectiveOperationException e) {
        throw new AssertionError(e);
      }
    }
    int x, y, sawX, sawY;
    void left() { X.setVolatile(this, 1); sawY = (int) Y.getVolatile(this); }
    void right() { Y.setOpaque(this, 1); VarHandle.fullFence(); sawX = (int) X.getOpaque(this); }
    boolean isForbidden() { return sawX == 0 && sawY == 0; }
  }

  // The first read of `data` invites the optimizer to reuse it.
  static class MessagePassing extends Trial {
    int data, before, after = 1;
    volatile boolean ready;
    void left() { data = 1; ready = true; }
    void right() { before = data; if (ready) after = data; }
    boolean isForbidden() { return after == 0; }
  }

  static class FinalFields extends Trial {
    static final class Pair {
      final int first;
      final int[] rest;
      Pair(int value) { first = value; rest = new int[] {value, value}; }
    }
    Pair shared;
    int sum = 3;
    void left() { shared = new Pair(1); }
    void right() { Pair seen = shared; if (seen != null) sum = seen.first + seen.rest[0] + seen.rest[1]; }
    boolean isForbidden() { return sum != 3; }
  }

  static class Exclusion extends Trial {
    int locked;
    final AtomicInteger atomic = new AtomicInteger();
    synchronized void left() { locked++; atomic.incrementAndGet(); }
    void right() { atomic.getAndUpdate(n -> n + 1); synchronized (this) { locked++; } }
    boolean isForbidden() { return locked != 2 || atomic.get() != 2; }
  }

  static final AtomicLong arrivals = new AtomicLong();
  static volatile Trial[] batch;

  static void meet() {
    long goal = (arrivals.getAndIncrement() | 1) + 1;
    for (int spins = 0; arrivals.get() < goal; spins++) if (spins > 2000) Thread.yield();
  }

  static long race(Callable<Trial> fresh, long tries) throws Exception {
    Thread other = new Thread(() -> {
      for (long done = 0; done < tries; done += BATCH) {
        meet();
        for (Trial trial : batch) trial.right();
        meet();
      }
    });
    other.start();
    long forbidden = 0;
    for (long done = 0; done < tries; done += BATCH) {
      Trial[] trials = new Trial[BATCH];
      for (int i = 0; i < BATCH; i++) trials[i] = fresh.call();
      batch = trials;
      meet();
      for (Trial trial : trials) trial.left();
      meet();
      for (Trial trial : trials) if (trial.isForbidden()) forbidden++;
    }
    other.join();
    return forbidden;
  }

  // A lost wake-up hangs both threads, which the watch takes for one forbidden outcome.
  static volatile long turn;
  static long takeTurns(long turns, boolean parks) throws Exception {
    Object monitor = new Object();
    Thread[] players = new Thread[2];
    turn = 0;
    for (int p = 0; p < 2; p++) {
      int self = p;
      players[p] = new Thread(() -> {
        try {
          for (long mine = self; mine < turns; mine += 2) {
            if (parks) {
              while (turn != mine) LockSupport.park();
              turn = mine + 1;
              LockSupport.unpark(players[1 - self]);
            } else {
              synchronized (monitor) {
                while (turn != mine) monitor.wait();
                turn = mine + 1;
                monitor.notify();
              }
            }
          }
        } catch (InterruptedException e) {
          throw new AssertionError(e);
        }
      });
      players[p].setDaemon(true);
    }
    for (Thread player : players) player.start();
    for (long seen = -1; turn < turns; players[1].join(20_000)) {
      if (turn == seen) return 1;
      seen = turn;
    }
    return 0;
  }

  // A class is initialized once, so each try defines it anew, with two classes that use it in different ways.
  public static class Slow {
    static int value;
    static int get() { return value; }
    static {
      Counter.initializations.incrementAndGet();
      for (int i = 0; i < 500; i++) value = get() + 1;
      Thread.yield();
      value = -1;
    }
  }
  public static class Counter { public static final AtomicInteger initializations = new AtomicInteger(); }
  public static class ByCall implements IntSupplier { public int getAsInt() { return Slow.get(); } }
  public static class ByField implements IntSupplier { public int getAsInt() { return Slow.value; } }

  static class Fresh extends ClassLoader {
    static final Map<String, byte[]> files = new HashMap<>();

    Class<?> define(String name) throws Exception {
      if (!files.containsKey(name)) {
        try (InputStream in = getResourceAsStream(name + ".class")) {
          files.put(name, in.readAllBytes());
        }
      }
      return defineClass(name, files.get(name), 0, files.get(name).length);
    }

    IntSupplier user(String name) throws Exception { return (IntSupplier) define(name).getConstructor().newInstance(); }
  }

  static class RacingInitializer extends Trial {
    final IntSupplier byCall, byField;
    int called, read;
    RacingInitializer() throws Exception {
      Fresh loader = new Fresh();
      loader.define("Litmus$Slow");
      byCall = loader.user("Litmus$ByCall");
      byField = loader.user("Litmus$ByField");
    }
    void left() { meet(); called = byCall.getAsInt(); }
    void right() { meet(); read = byField.getAsInt(); }
    boolean isForbidden() { return called != -1 || read != -1; }
  }

  // Defining classes takes nearly all of that time. So here the same few are set back in mdarun's own record of them,
  // and used in ways that ask again each time.
  public static class Again {
    static int value;
    static {
      Counter.initializations.incrementAndGet();
      for (int i = 0; i < 20; i++) value++;
    }
  }

  @SuppressWarnings("deprecation")
  static class RepeatedInitializer extends Trial {
    static final RepeatedInitializer[] all = new RepeatedInitializer[BATCH];
    static final int KLASS_IN_MIRROR = 4;
    static Unsafe unsafe;
    static int made;

    final Class<?> type = new Fresh().define("Litmus$Again");
    final long value = unsafe.staticFieldOffset(type.getDeclaredField("value"));
    int ensured, allocated;

    RepeatedInitializer() throws Exception {}

    // A class's state is 0 once it is loaded.
    static Trial next(int stateOffset) throws Exception {
      if (unsafe == null) {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = (Unsafe) field.get(null);
      }
      int index = made++ % BATCH;
      RepeatedInitializer trial = all[index] != null ? all[index] : (all[index] = new RepeatedInitializer());
      unsafe.putByte(unsafe.getInt(trial.type, KLASS_IN_MIRROR) + stateOffset, (byte) 0);
      unsafe.putInt(null, trial.value, 0);
      return trial;
    }

    void left() {
      unsafe.ensureClassInitialized(type);
      ensured = unsafe.getInt(null, value);
    }
    void right() {
      try {
        unsafe.allocateInstance(type);
      } catch (InstantiationException e) {
        throw new AssertionError(e);
      }
      allocated = unsafe.getInt(null, value);
    }
    boolean isForbidden() { return ensured != 20 || allocated != 20; }
  }

  static long initialize(Callable<Trial> fresh, long tries) throws Exception {
    return race(fresh, tries) + Math.abs(Counter.initializations.get() - tries);
  }

  public static void main(String[] args) throws Exception {
    long tries = Long.parseLong(args[1]);
    System.out.println(switch (args[0]) {
      case "buffering" -> race(StoreBuffering::new, tries);
      case "fences" -> race(FencedBuffering::new, tries);
      case "message" -> race(MessagePassing::new, tries);
      case "finals" -> race(FinalFields::new, tries);
      case "exclusion" -> race(Exclusion::new, tries);
      case "notify" -> takeTurns(tries, false);
      case "unpark" -> takeTurns(tries, true);
      case "initializer" -> initialize(RacingInitializer::new, tries);
      case "repeated" -> initialize(() -> RepeatedInitializer.next(Integer.parseInt(args[2])), tries);
      default -> throw new IllegalArgumentException(args[0]);
    });
  }
}
