// What the JDK does through its own native libraries, its boot layer and its management beans.
// Options: -esa -ea:OperatingSystem$Checked --add-opens java.base/java.util=ALL-UNNAMED
// Counts vary: it waits for other threads.
import java.lang.management.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

public class OperatingSystem {
  static class Checked {}

  static void sockets() throws Exception {
    try (ServerSocketChannel server =
             ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
         Socket client = new Socket(InetAddress.getLoopbackAddress(), server.socket().getLocalPort());
         SocketChannel accepted = server.accept(); Selector selector = Selector.open()) {
      accepted.configureBlocking(false).register(selector, SelectionKey.OP_READ);
      client.getOutputStream().write(7);
      System.out.println(selector.select() + " " + accepted.read(ByteBuffer.allocate(9)));
    }
  }

  static void filesAndProcesses() throws Exception {
    Path folder = Files.createTempDirectory(null);
    try (WatchService watcher = folder.getFileSystem().newWatchService()) {
      folder.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
      Process child =
          new ProcessBuilder("sh", "-c", "echo made > file; cat file; exit 3").directory(folder.toFile()).start();
      System.out.println(new String(child.getInputStream().readAllBytes()).trim() + " " + child.waitFor());
      System.out.println(
          watcher.take().pollEvents().get(0).context() + " " + (Files.getFileStore(folder).getTotalSpace() > 0));
    }
    Files.delete(folder.resolve("file"));
    Files.delete(folder);
    CountDownLatch heard = new CountDownLatch(1);
    sun.misc.Signal.handle(new sun.misc.Signal("USR1"), signal -> heard.countDown());
    sun.misc.Signal.raise(new sun.misc.Signal("USR1"));
    heard.await();
  }

  static void modules() throws Exception {
    System.out.println(ModuleLayer.boot().findModule("java.sql").get().getClassLoader().getName());
    System.out.println(
        java.sql.Date.class.getModule() + " " + Object.class.getModule().getLayer().equals(ModuleLayer.boot()));
    System.out.println(Object.class.getResource("Object.class") + " " + Object.class.getPackage());
    System.out.println(ArrayList.class.getDeclaredField("size").trySetAccessible() + " "
        + String.class.getDeclaredField("value").trySetAccessible());
    System.out.println(Checked.class.desiredAssertionStatus() + " " + OperatingSystem.class.desiredAssertionStatus());
    System.out.println(com.google.gson.Gson.class.getProtectionDomain().getCodeSource().getLocation());
    System.out.println(org.apache.commons.lang3.Range.class.getPackage().getImplementationTitle() + " "
        + System.getProperty("sun.java.command"));
    Thread.currentThread().setContextClassLoader(null);
    System.out.println(new Thread().getContextClassLoader());
  }

  static void management() throws Exception {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Lock lock = new ReentrantLock();
    Phaser both = new Phaser(2);
    Thread first = new Thread(() -> { synchronized (both) { both.arriveAndAwaitAdvance(); lock.lock(); } }, "first");
Thread second = new Thread(() -> {
  lock.lock();
  both.arriveAndAwaitAdvance();
  synchronized (both) {
    lock.unlock();
  }
}, "second");
for (Thread thread : List.of(first, second)) {
  thread.setDaemon(true);
  thread.start();
    }
    while (threads.findDeadlockedThreads() == null) Thread.sleep(1);
    for (ThreadInfo info : threads.getThreadInfo(new long[] {first.getId(), second.getId()}))
      System.out.println(info.getThreadName() + " " + info.getThreadState() + " " + info.getLockOwnerName());
    System.out.println(threads.findMonitorDeadlockedThreads() + " " + (threads.getCurrentThreadCpuTime() > 0));

    var counting = (com.sun.management.ThreadMXBean) threads;
    long before = counting.getCurrentThreadAllocatedBytes();
    byte[] large = new byte[5_000_000];
    System.out.println((counting.getCurrentThreadAllocatedBytes() - before) / large.length);
    System.gc();
    System.out.println(
        ManagementFactory.getGarbageCollectorMXBeans().stream().anyMatch(bean -> bean.getCollectionCount() > 0));
    System.out.println(ManagementFactory.getRuntimeMXBean().getName().startsWith(ProcessHandle.current().pid() + "@"));
    System.out.println(
        ManagementFactory.getMemoryPoolMXBeans().stream().anyMatch(pool -> pool.getPeakUsage().getUsed() > 0));
    try {
      ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class).getVMOption("Absent");
    } catch (IllegalArgumentException e) {
      System.out.println(e.getMessage());
    }
    System.out.println(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() > 0);
  }

  public static void main(String[] args) throws Exception {
    sockets();
    filesAndProcesses();
    modules();
    management();
  }
}
