import java.lang.ref.*;
import java.nio.*;
import java.util.WeakHashMap;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantLock;

// What single-threaded programs use of the concurrency classes: atomics, locks, ThreadLocal and weak references.
public class Atomics {
  volatile int state;

  public static void main(String[] args) {
    AtomicInteger ints = new AtomicInteger();
    AtomicLong longs = new AtomicLong(1);
    AtomicBoolean flag = new AtomicBoolean();
    AtomicReference<String> text = new AtomicReference<>("a");
    AtomicLongArray array = new AtomicLongArray(4);
    LongAdder adder = new LongAdder();
    ThreadLocal<int[]> local = ThreadLocal.withInitial(() -> new int[1]);
    ReentrantLock lock = new ReentrantLock();
    for (int i = 0; i < 8000; i++) {
      lock.lock();
      if (flag.compareAndSet(i % 3 == 0, i % 2 == 0)) ints.incrementAndGet();
      longs.updateAndGet(x -> x * 3 + 1);
      array.addAndGet(i & 3, i);
      adder.add(local.get()[0]++);
      lock.unlock();
    }
    System.out.println(ints + " " + longs + " " + array + " " + adder + " " + lock.isLocked());
    System.out.println(text.compareAndSet("a", "b") + text.getAndSet("c") + text.compareAndExchange("x", "y"));
    Atomics subject = new Atomics();
    System.out.println(AtomicIntegerFieldUpdater.newUpdater(Atomics.class, "state").addAndGet(subject, 4));
    ConcurrentLinkedQueue<Integer> queue =
        new ConcurrentLinkedQueue<>(new CopyOnWriteArrayList<>(new Integer[] {1, 2}));
    ConcurrentSkipListMap<Integer, String> sorted = new ConcurrentSkipListMap<>();
    sorted.put(queue.poll(), Thread.currentThread().getName());
    System.out.println(queue + " " + sorted);
    ByteBuffer buffer = ByteBuffer.allocate(16).putInt(0x01020304).order(ByteOrder.LITTLE_ENDIAN).putDouble(1.5).flip();
    System.out.println(buffer.getInt() + " " + buffer.getDouble());
    WeakReference<Object> weak = new WeakReference<>(subject, new ReferenceQueue<>());
    WeakHashMap<Object, String> map = new WeakHashMap<>();
    map.put(subject, "kept");
    System.gc();
    System.out.println((weak.get() == subject) + " " + map.get(subject) + " " + new SoftReference<>("soft").get());
  }
}
