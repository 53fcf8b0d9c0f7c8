// Atomic updates of each kind, by one thread and then by three, with young objects stored into old ones.
// Options: -Xmx16m
// Counts vary: an update that loses a race is tried again.
import java.lang.reflect.Field;
import java.util.concurrent.atomic.*;
import sun.misc.Unsafe;

public class AtomicUpdates {
  record Count(int value) {}

  static final AtomicInteger ints = new AtomicInteger();
  static final AtomicLong longs = new AtomicLong(), swapped = new AtomicLong();
  static final AtomicReference<Count> count = new AtomicReference<>(new Count(0));
  static final AtomicReferenceArray<Count> slots = new AtomicReferenceArray<>(4000);
  static final ThreadLocal<Thread> owner = ThreadLocal.withInitial(Thread::currentThread);
  static Object shared;

  static void work(Thread self) {
    long taken = 0;
    for (int i = 0; i < 4000; i++) {
      ints.addAndGet(owner.get() == self && Thread.currentThread() == self ? -3 : 1000);
      for (long seen = longs.get(); !longs.compareAndSet(seen, seen + (1L << 33)); ) seen = longs.get();
      count.updateAndGet(old -> new Count(old.value + 1));
      taken += i - swapped.getAndSet(i);
      slots.getAndSet(i, new Count(i));
    }
    longs.addAndGet(-taken);
  }

  static void report() {
    long sum = 0;
    for (int i = 0; i < slots.length(); i++) sum += slots.get(i).value;
    System.out.println(ints + " " + (longs.get() + swapped.get()) + " " + count + " " + sum);
  }

  public static void main(String[] args) throws Exception {
    System.gc();
    work(Thread.currentThread());
    report();
    // The later threads take over what the earlier ones leave behind.
    for (int round = 0; round < 2; round++) {
      Thread[] threads = new Thread[3];
      for (int i = 0; i < threads.length; i++) {
        int own = i;
        (threads[i] = new Thread(() -> work(threads[own]))).start();
      }
      for (Thread thread : threads) thread.join();
      report();
    }

    Field field = Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    Unsafe unsafe = (Unsafe) field.get(null);
    Field target = AtomicUpdates.class.getDeclaredField("shared");
    long memory = unsafe.allocateMemory(8);
    unsafe.putLong(memory, 0);
    for (int i = 0; i < 100; i++) {
      unsafe.compareAndSwapObject(unsafe.staticFieldBase(target), unsafe.staticFieldOffset(target),
          i % 2 == 0 ? shared : args, new Count(i));
      unsafe.getAndAddInt(null, memory, unsafe.getAndSetInt(null, memory + 4, -i));
    }
    System.out.println(shared + " " + unsafe.getLong(memory));
  }
}
