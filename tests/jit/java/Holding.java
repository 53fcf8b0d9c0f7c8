// Threads that could hold up the others. The argument says how.
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;

public class Holding {
  static volatile Object sink;
  static volatile int rounds;

  static long spin(int trips) {
    long x = 1;
    for (int i = 0; i < trips; i++) x = x / 3 * 31 + (x >>> 7) % (trips | 1);
    return x;
  }

  // Prints how many of the long loops, each of many seconds, had to end before a collection could.
  static void counts() throws Exception {
    for (int i = 0; i < 20_000; i++) sink = spin(100);
    Thread spinner = new Thread(() -> {
      for (;; rounds++) sink = spin(Integer.MAX_VALUE);
    });
    spinner.setDaemon(true);
    spinner.start();
    Thread.sleep(100);
    System.gc();
    Thread.sleep(100);
    System.out.println(rounds);
  }

  // Locks a new object in each frame, and the outermost again in the last.
  static int locks(Object outermost, int depth) {
    synchronized (depth == 0 ? outermost : (sink = new Object())) {
      return depth == 0 ? 0 : locks(outermost, depth - 1) + 1;
    }
  }

  // The first thread holds each lock twice, while others end its reservations: singly at first, and then all at once.
  // Returns how many threads had to wait for one of the locks.
  static int reserves(Thread[] rivals, int depth) throws InterruptedException {
    if (depth == rivals.length) return 0;
    Object lock = new Object();
    int waited;
    synchronized (lock) {
      synchronized (lock) {
        waited = reserves(rivals, depth + 1);
        (rivals[depth] = new Thread(() -> {
          for (int i = 0; i < 5 * (rivals.length - depth); i++) synchronized (sink = new Object()) { rounds++; }
          synchronized (lock) { sink = lock; }
        })).start();
        while (rivals[depth].isAlive() && rivals[depth].getState() != Thread.State.BLOCKED) Thread.yield();
      }
      Thread.sleep(1);
      waited += rivals[depth].isAlive() && sink != lock ? 1 : 0;
    }
    rivals[depth].join();
    return waited;
  }

  static void reads(String fifo) throws Exception {
    FileChannel channel = FileChannel.open(Path.of(fifo), StandardOpenOption.READ, StandardOpenOption.WRITE);
    Thread reader = new Thread(() -> {
      try {
        channel.read(ByteBuffer.allocate(1));
      } catch (Exception e) {
        System.out.println(e.getClass().getSimpleName());
      }
    });
    reader.start();
    Thread.sleep(200);
    reader.interrupt();
    reader.join();
  }

  // The memory is large enough to be unmapped when it is freed. Reflection spares javac the incubating module.
  static void closes() throws Exception {
    Class<?> scopes = Class.forName("jdk.incubator.foreign.ResourceScope");
    Class<?> segments = Class.forName("jdk.incubator.foreign.MemorySegment");
    int refused = 0;
    for (int round = 0; round < 10; round++) {
      AutoCloseable scope = (AutoCloseable) scopes.getMethod("newSharedScope").invoke(null);
      Object segment = segments.getMethod("allocateNative", long.class, scopes).invoke(null, 40 << 20, scope);
      ByteBuffer buffer = (ByteBuffer) segments.getMethod("asByteBuffer").invoke(segment);
      var writer = new java.util.concurrent.FutureTask<Void>(() -> {
        for (int at = 0;; at = at + 4 & 0xffff) buffer.putInt(at, buffer.getInt(at) + 1);
      });
      new Thread(writer).start();
      Thread.sleep(10);
      scope.close();
      try {
        writer.get();
      } catch (java.util.concurrent.ExecutionException e) {
        if (e.getCause() instanceof IllegalStateException) refused++;
      }
    }
    System.out.println(refused);
  }

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "counts" -> counts();
      case "reserves" -> System.out.println(reserves(new Thread[40], 0));
      case "closes" -> closes();
      case "reads" -> reads(args[1]);
      default -> new Thread(null, () -> {
        synchronized (args) {
          System.out.println(locks(args, 200_000));
        }
      }, "deep", 100 << 20).start();
    }
  }
}
