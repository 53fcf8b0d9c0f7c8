// Ways of using memory that a weak collector cannot follow. Each prints its result, and then the most
// that was resident, in KiB.
import java.io.FileInputStream;
import java.lang.ref.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.Deflater;

public class Memory {
  static final class Link {
    Link next;
    long value;
  }

  static volatile Object sink;
  static final AtomicInteger finalized = new AtomicInteger();

  static long status(String field) throws Exception {
    for (String line : Files.readAllLines(Path.of("/proc/self/status")))
      if (line.startsWith(field)) return Long.parseLong(line.replaceAll("\\D", ""));
    throw new AssertionError(field);
  }

  // Each survivor is followed by garbage, in gaps too small for anything else.
  static long gaps() {
    Link kept = null;
    for (int i = 0; i < 1_200_000; i++) {
      Link link = new Link();
      link.next = kept;
      kept = link;
      sink = new byte[160];
    }
    long length = 0;
    for (; kept != null; kept = kept.next) length++;
    return length;
  }

  // One stale pointer to an early link would keep all later ones.
  static long queue() {
    Link head = new Link(), tail = head;
    long sum = 0;
    for (int i = 0; i < 20_000_000; i++) {
      (tail = tail.next = new Link()).value = 1;
      sum += (head = head.next).value;
    }
    return sum;
  }

  static long weak() {
    Reference<Object> reference = new WeakReference<>(new int[100]);
    long arrays = 0;
    for (; arrays < 1_000_000 && !reference.refersTo(null); arrays++) sink = new byte[1000];
    return reference.get() == null ? 1 : 0;
  }

  static long finalizers() throws Exception {
    for (int i = 0; i < 1000; i++) {
      sink = new Object() {
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() { finalized.incrementAndGet(); }
      };
    }
    for (int i = 0; i < 10_000_000 && finalized.get() < 1000; i++) sink = new byte[1000];
    return finalized.get();
  }

  static long returned() throws Exception {
    List<byte[]> all = new ArrayList<>();
    for (int i = 0; i < 400_000; i++) all.add(new byte[1000]);
    long full = status("VmRSS");
    all.clear();
    System.gc();
    return full - status("VmRSS") > 100_000 ? 1 : 0;
  }

  // Returns how many still have the hash code that they first gave.
  static long keptHashes() throws Exception {
    Object[] objects = new Object[1_200_000];
    int[] hashes = new int[objects.length];
    for (int i = 0; i < objects.length; i++) hashes[i] = (objects[i] = new Object()).hashCode();
    repeat(1_000_000, i -> sink = new int[20]);
    System.gc();
    long same = 0;
    for (int i = 0; i < objects.length; i++) same += objects[i].hashCode() == hashes[i] ? 1 : 0;
    return same;
  }

  // Old objects all over the heap are pointed at young ones. Returns how many then lead to the right one.
  static long repointed() throws Exception {
    Object[][] holders = new Object[50_000][50];
    System.gc();
    for (int i = 0; i < holders.length; i++) holders[i][i % 50] = new int[] {i};
    repeat(500_000, i -> sink = new int[20]);
    long right = 0;
    for (int i = 0; i < holders.length; i++) right += holders[i][i % 50] instanceof int[] box && box[0] == i ? 1 : 0;
    return right;
  }

  // A quarter of the heap lives, and nothing else lives long.
  static long steady() throws Exception {
    Object[][] kept = new Object[1000][2000];
    for (Object[] row : kept) Arrays.setAll(row, i -> new Object());
    repeat(10_000_000, i -> sink = new int[20]);
    return ((Object[]) (sink = kept)).length;
  }

  // They all name one string, and stay loaded.
  static long loaders() throws Exception {
    byte[] file = Memory.class.getResourceAsStream("Memory$Named.class").readAllBytes();
    Set<Object> names = new HashSet<>(), loaders = new HashSet<>();
    repeat(10_000, i -> loaders.add(new ClassLoader() {
      { names.add(defineClass(null, file, 0, file.length).getField("NAME").get(null)); }
    }));
    return loaders.size() * names.size();
  }

  public static class Named { public static Object NAME = "shared"; }

  interface Step { void run(int i) throws Exception; }

  static long repeat(int times, Step step) throws Exception {
    for (int i = 0; i < times; i++) step.run(i);
    return times;
  }

  public static void main(String[] args) throws Exception {
    System.out.println(switch (args[0]) {
      case "gaps" -> gaps();
      case "queue" -> queue();
      case "weak" -> weak();
      case "finalizers" -> finalizers();
      case "kept-hashes" -> keptHashes();
      case "repointed" -> repointed();
      case "steady" -> steady();
      case "returned" -> returned();
      case "loaders" -> loaders();
      case "streams" -> repeat(5000, i -> new FileInputStream("/proc/self/status").read(new byte[1 << 17]));
      case "deflaters" -> repeat(4000, i -> new Deflater().deflate(new byte[1 << 16]));
      case "buffers" -> repeat(2000, i -> sink = ByteBuffer.allocateDirect(1 << 18));
      case "interned" -> repeat(3_000_000, i -> sink = Integer.toString(i).intern());
      case "hashed" -> repeat(5_000_000, i -> (sink = new Object()).hashCode());
      default -> throw new IllegalArgumentException(args[0]);
    });
    System.out.println(status("VmHWM"));
  }
}
