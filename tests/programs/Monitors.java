// Monitors are held exactly inside their blocks and methods, however those are left.
public class Monitors {
  int count;

  synchronized int nested(int depth) {
    count++;
    if (depth == 7) throw new IllegalStateException();
    return depth == 0 ? held(this) : nested(depth - 1) + held(this);
  }

  static synchronized int onClass(int divisor) { return held(Monitors.class) / divisor; }

  static int held(Object lock) { return Thread.holdsLock(lock) ? 1 : 0; }

  static int blocks(Object outer, Object inner, int i) {
    int result = 0;
    synchronized (outer) {
      try {
        synchronized (inner) {
          if (i % 5 == 0) return held(outer) + held(inner);
          if (i > 15000 && i % 7 == 0) throw new IllegalStateException();
          result += 4;
        }
      } catch (IllegalStateException e) {
        result += 8;
      }
      result += held(inner) * 16 + held(outer) * 32;
    }
    return result + held(outer) * 64;
  }

  // The second time, monitors are real.
  public static void main(String[] args) throws InterruptedException {
    run();
    Thread other = new Thread(() -> {});
    other.start();
    other.join();
    run();
  }

  static void run() {
    Monitors subject = new Monitors();
    Object other = new int[0];
    long sum = 0;
    for (int i = 0; i < 20000; i++) {
      try {
        sum += blocks(subject, i % 3 == 0 ? subject : other, i) + subject.nested(i % 500 == 499 ? 9 : i % 3);
        sum += onClass(i % 1000);
      } catch (RuntimeException e) {
        sum += 1000;
      }
      sum += 100000L * (held(subject) + held(other) + held(Monitors.class));
    }
    System.out.println(sum);
    System.out.println(subject.count);
    int hash = other.hashCode();
    synchronized (other) {
      for (int i = 0; i < 200000; i++) sum += i & 3;
      other.notifyAll();
      System.out.println(held(other) == 1 && other.hashCode() == hash);
    }
    try {
      other.notify();
    } catch (IllegalMonitorStateException e) {
      System.out.println(sum);
    }
  }
}
