// Synchronized methods and blocks of new objects, and of objects whose monitor is held. Hot code leaves their monitors
// out, and each case then does something late that needs the monitor after all.
public class SkippedMonitors {
  static final int ROUNDS = 20000, LATE = 19000;
  static final int[] NUMBERS = {1, 2, 3};
  static Account published;
  static Link lastLink;

  static int held(Object lock) { return Thread.holdsLock(lock) ? 1 : 0; }

  static final class Account {
    int balance;

    synchronized Account add(int amount) {
      balance += amount;
      if (amount > LATE) balance += 1000 * held(this);
      return this;
    }

    synchronized int addTwice(int amount) { return add(amount).add(amount).balance + (amount > LATE ? held(this) : 0); }

    synchronized int divide(int divisor) { return balance / divisor; }

    synchronized int divideOther(Account other, int divisor) { return other.divide(divisor); }

    synchronized int catchInside(int i) {
      try {
        return divide(i > LATE ? i & 1 : 1) + NUMBERS[i & 3];
      } catch (ArithmeticException e) {
        return 100 * held(this);
      } catch (ArrayIndexOutOfBoundsException e) {
        return -1;
      }
    }

    synchronized int withOther(Account other, int i) { return other.add(i).balance + (i > LATE ? held(this) : 0); }

    synchronized int publish() {
      published = this;
      return publishedIsHeld();
    }

    synchronized int asksForItself() { return publishedIsHeld(); }

    synchronized int pause(int i) throws InterruptedException {
      if (i == LATE + 500) wait(1);
      return balance;
    }
  }

  static final class Link {
    Link next = this;

    synchronized int publishNext() { return held(lastLink = next); }

    synchronized boolean isOwnNext(int i) { return i <= LATE || next == this; }
  }

  static int publishedIsHeld() { return held(published); }

  static int fresh(int i) {
    Account account = new Account();
    return account.addTwice(i) + (i > LATE ? 7 * held(account) : 0);
  }

  static int thrownOut(int i) {
    Account account = new Account().add(i & 255);
    try {
      return account.divide(i % 5);
    } catch (ArithmeticException e) {
      return i > LATE ? held(account) : -1;
    }
  }

  // These monitors are real, and a jump to the handler must leave both.
  static int thrownThroughTwo(Account outer, Account inner, int i) {
    try {
      return outer.divideOther(inner, i % 3);
    } catch (ArithmeticException e) {
      return 10 * held(outer) + 100 * held(inner) - 1;
    }
  }

  static int thrownFurther(int i) { return new Account().add(i & 255).divide(i % 1000); }

  static int publishedInLoop(int i) {
    Account account = new Account();
    int sum = 0;
    for (int k = 0; k < 2; k++) {
      sum += account.asksForItself();
      published = account;
    }
    return sum + i;
  }

  static int inBlock(Account account, int i) throws InterruptedException {
    int sum;
    synchronized (account) {
      sum = account.addTwice(i) + account.catchInside(i) + account.pause(i) + held(account);
    }
    return sum + account.asksForItself() + held(account);
  }

  static int inEitherBlock(Account one, Account other, int i) {
    synchronized ((i & 1) == 0 ? one : other) {
      return one.asksForItself();
    }
  }

  static int freshBlocks(int i) {
    Account outer = new Account(), inner = new Account();
    int sum = 0;
    synchronized (outer) {
      synchronized (inner) {
        for (int k = 0; k < 2; k++) sum += outer.add(k).balance;
        if (i > LATE) sum += held(outer) + 2 * held(inner);
      }
      if (i > LATE) sum += 4 * held(outer) + 8 * held(inner);
    }
    return sum + (i > LATE ? 16 * held(outer) : 0);
  }

  static int thrownOutOfBlock(int i, int period) {
    Account account = new Account();
    try {
      synchronized (account) {
        synchronized (account) {
          return i / (i % period);
        }
      }
    } catch (ArithmeticException e) {
      return i > LATE ? held(account) : -1;
    }
  }

  static int publishedInBlock(int i) {
    Account account = new Account();
    synchronized (account) {
      if ((i & 7) != 0) return 2;
      published = account;
      return publishedIsHeld();
    }
  }

  static int enteredAgain(Account account, int i) {
    int sum = 0;
    synchronized (account) {
      synchronized (account) {
        sum += i > LATE ? held(account) : 3;
      }
      sum += publishedIsHeld();
    }
    return sum + publishedIsHeld();
  }

  // The loop is entered in the middle of a block.
  static int longBlocks(int length) {
    int sum = 0;
    for (int round = 0; round < 3; round++) {
      Account account = new Account();
      synchronized (account) {
        for (int k = 0; k < length; k++) sum += round == 2 && k == LATE ? 1000 * held(account) : k & 1;
      }
      if (round == 2) sum += held(account);
    }
    return sum;
  }

  static void run() throws InterruptedException {
    Account old = new Account(), other = new Account();
    long[] sums = new long[13];
    for (int i = 0; i < ROUNDS; i++) {
      sums[0] += fresh(i);
      sums[1] += thrownOut(i) + thrownThroughTwo(old, other, i);
      try {
        sums[2] += thrownFurther(i);
      } catch (ArithmeticException e) {
        sums[2] += e.getStackTrace().length;
      }
      sums[3] += new Account().catchInside(i);
      sums[4] += new Account().withOther(other, i) + held(other);
      sums[5] += new Account().publish() + publishedIsHeld();
      sums[6] += publishedInLoop(i);
      published = old;
      sums[7] += inBlock(old, i);
      sums[8] += inEitherBlock(old, other, i);
      sums[9] += new Link().publishNext() + (new Link().isOwnNext(i) ? 2 : 0);
      sums[10] += freshBlocks(i) + publishedInBlock(i) + publishedIsHeld();
      sums[11] += thrownOutOfBlock(i, i > LATE ? 5 : 3000);
      published = old;
      sums[12] += enteredAgain(old, i);
    }
    System.out.println(longBlocks(10 * ROUNDS));
    System.out.println(java.util.Arrays.toString(sums));
  }

  // The second time, monitors are real.
  public static void main(String[] args) throws InterruptedException {
    run();
    Thread other = new Thread(() -> {});
    other.start();
    other.join();
    run();
  }
}
