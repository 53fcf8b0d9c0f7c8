// Threads as programs use them. Nothing that it prints depends on how they are scheduled.
// Counts vary: with how often each thread waits.

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

public class Concurrency {
  interface Work { void run() throws Exception; }

  static Thread start(Work work) {
    Thread thread = new Thread(() -> {
      try {
        work.run();
      } catch (InterruptedException e) {
        System.out.println("interrupted: " + e.getMessage() + " " + Thread.currentThread().isInterrupted());
      } catch (Exception e) {
        System.out.println(e);
      }
    });
    thread.start();
    return thread;
  }

  static void await(Thread thread, Thread.State state) {
    while (thread.getState() != state) Thread.yield();
  }

  static void statesAndInterrupts() throws Exception {
    Object lock = new Object();
    Work[] waits = {() -> Thread.sleep(600_000), () -> { synchronized (lock) { lock.wait(600_000); } },
                    () -> new CountDownLatch(1).await(10, TimeUnit.MINUTES),
                    () -> Thread.currentThread().join(600_000)};
    for (Work wait : waits) {
      Thread thread = start(wait);
      await(thread, Thread.State.TIMED_WAITING);
      System.out.println(thread.getStackTrace()[0].getMethodName());
      thread.interrupt();
      thread.join();
      System.out.println(thread.getState() + " " + thread.isAlive() + " " + thread.getStackTrace().length);
    }
    Thread blocked;
    synchronized (lock) {
      blocked = start(() -> { synchronized (lock) { System.out.println("entered " + Thread.holdsLock(lock)); } });
      await(blocked, Thread.State.BLOCKED);
      System.out.println("held");
    }
    blocked.join();
    start(() -> lock.notify()).join();
    start(() -> blocked.start()).join();
  }

  static class Fibonacci extends RecursiveTask<Integer> {
    final int n;
    Fibonacci(int n) { this.n = n; }
    protected Integer compute() {
      if (n < 2) return n;
      ForkJoinTask<Integer> first = new Fibonacci(n - 1).fork();
      return new Fibonacci(n - 2).compute() + first.join();
    }
  }

  static void pools() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(4);
    ConcurrentHashMap<String, LongAdder> words = new ConcurrentHashMap<>();
    ReadWriteLock lock = new ReentrantReadWriteLock();
    StringBuffer shared = new StringBuffer();
    List<Integer> guarded = new ArrayList<>();
    List<Callable<Integer>> jobs = new ArrayList<>();
    for (int j = 0; j < 8; j++) {
      int job = j;
      jobs.add(() -> {
        for (int i = 0; i < 500; i++) {
          words.computeIfAbsent(("w" + i % 7).intern(), key -> new LongAdder()).increment();
          shared.append('x');
          lock.writeLock().lock();
          guarded.add(i);
          lock.writeLock().unlock();
        }
        return 100 / job;
      });
    }
    for (Future<Integer> result : pool.invokeAll(jobs)) {
      try {
        System.out.println(result.get());
      } catch (ExecutionException e) {
        System.out.println(e.getCause().getClass());
      }
    }
    System.out.println(new TreeMap<>(words) + " " + shared.length() + " " + guarded.size());
    System.out.println(CompletableFuture.supplyAsync(() -> 6, pool).thenApplyAsync(n -> n * 7).join());
    pool.shutdown();
    System.out.println(pool.awaitTermination(10, TimeUnit.MINUTES));
    System.out.println(new ForkJoinPool(3).invoke(new Fibonacci(15)));
    Map<Integer, Long> sums = IntStream.range(0, 5000).parallel().boxed()
        .collect(Collectors.groupingBy(n -> n % 3, TreeMap::new, Collectors.summingLong(n -> n)));
    System.out.println(sums);
  }

  static void handOver() throws Exception {
    BlockingQueue<int[]> queue = new ArrayBlockingQueue<>(3);
    Thread producer = start(() -> { for (int i = 1; i <= 300; i++) queue.put(new int[] {i}); });
    int sum = 0;
    for (int i = 0; i < 300; i++) sum += queue.take()[0];
    producer.join();
    Timer timer = new Timer();
    Semaphore ticks = new Semaphore(0);
    timer.schedule(new TimerTask() { public void run() { ticks.release(); } }, 1, 1);
    ticks.acquire(3);
    timer.cancel();
    InheritableThreadLocal<Integer> local = new InheritableThreadLocal<>();
    local.set(sum);
    start(() -> System.out.println(local.get())).join();
  }

  public static void main(String[] args) throws Exception {
    statesAndInterrupts();
    pools();
    handOver();

    Thread failing = new Thread(() -> { throw new IllegalStateException("lost"); }, "failing");
    failing.setUncaughtExceptionHandler((thread, e) -> System.out.println(thread.getName() + " " + e));
    failing.start();
    failing.join();

    Thread daemon = new Thread(() -> { for (;;) {} });
    daemon.setDaemon(true);
    Thread main = Thread.currentThread();
    start(() -> {
      main.join();
      daemon.start();
      System.out.println("after main");
    });
  }
}
