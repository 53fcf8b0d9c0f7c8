package kernels;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

// What the tools for threads cost when no other thread competes.
public final class Concurrency {
  static class Tally {
    volatile int count;
  }

  static final AtomicIntegerFieldUpdater<Tally> COUNT = AtomicIntegerFieldUpdater.newUpdater(Tally.class, "count");
  static final int N = 20_000;
  static final ThreadLocal<int[]> LOCAL = ThreadLocal.withInitial(() -> new int[1]);
  static final AtomicInteger INT = new AtomicInteger();
  static final AtomicLong LONG = new AtomicLong();
  static final AtomicReference<String> REFERENCE = new AtomicReference<>();
  static final ReentrantLock LOCK = new ReentrantLock();
  static volatile long published;

  public static long threadLocal() {
    LOCAL.get()[0] = 0;
    for (int i = 0; i < N; i++) LOCAL.get()[0] += i;
    return LOCAL.get()[0];
  }

  public static long atomicAdd() {
    INT.set(0);
    long sum = 0;
    for (int i = 0; i < N; i++) sum += INT.incrementAndGet();
    return sum;
  }

  public static long compareAndSet() {
    LONG.set(0);
    for (int i = 0; i < N; i++) LONG.compareAndSet(i, i + 1);
    return LONG.get();
  }

  public static long exchangeReferences() {
    REFERENCE.set("");
    long sum = 0;
    for (int i = 0; i < N; i++) sum += REFERENCE.getAndSet(i % 3 == 0 ? "three" : "other one").length();
    return sum;
  }

  public static long longAdder() {
    LongAdder adder = new LongAdder();
    for (int i = 0; i < N; i++) adder.add(i);
    return adder.sum();
  }

  public static long volatileField() {
    published = 0;
    for (int i = 0; i < N; i++) published += i;
    return published;
  }

  public static long monitors() {
    long sum = 0;
    for (int i = 0; i < N; i++) {
      synchronized (LOCK) {
        sum += Thread.holdsLock(LOCK) ? i : 0;
      }
    }
    return sum;
  }

  public static long reentrantLock() {
    long sum = 0;
    for (int i = 0; i < N; i++) {
      LOCK.lock();
      try {
        sum += i;
      } finally {
        LOCK.unlock();
      }
    }
    return sum;
  }

  public static long queues() {
    ConcurrentLinkedQueue<Integer> linked = new ConcurrentLinkedQueue<>();
    ArrayBlockingQueue<Integer> bounded = new ArrayBlockingQueue<>(4);
    long sum = 0;
    for (int i = 0; i < N / 4; i++) {
      linked.add(i);
      bounded.add(linked.poll());
      sum += bounded.poll();
    }
    return sum;
  }

  public static long futures() {
    long sum = 0;
    for (int i = 0; i < N / 10; i++) {
      CompletableFuture<Integer> start = new CompletableFuture<>(), end = start.thenApply(n -> n * 3);
      start.complete(i);
      sum += end.join();
    }
    return sum;
  }

  public static long fieldUpdater() {
    Tally tally = new Tally();
    for (int i = 0; i < N; i++) COUNT.incrementAndGet(tally);
    return tally.count;
  }
}
