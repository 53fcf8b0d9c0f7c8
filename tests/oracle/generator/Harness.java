// What the random programs share: the loop that drives them, and small helpers for the compiler to inline.
import java.lang.reflect.Field;
import java.util.concurrent.Semaphore;
import sun.misc.Unsafe;

abstract class Harness {
  static final int PHASES = 4, ENTRIES = 3, ROUNDS_BETWEEN_RENEWALS = 16;
  // An unchecked load at one of the large indices faults, where one just past the end would go unnoticed.
  static final int[] FAR = {0, 1, 2, 1 << 28, 1, -1 << 27, 3, Integer.MAX_VALUE};
  static final Unsafe UNSAFE;
  static Object litter;

  static final class Failure extends RuntimeException {
    Failure() { super(null, null, false, false); }
  }

  static final class Box {
    Object item;
    Box(Object item) { this.item = item; }
    Object item() { return item; }
  }

  record Pair(int count, Object item) {}

  static Object same(Object object) { return object; }
  static int same(int number) { return number; }
  static long same(long number) { return number; }

  static boolean holds(boolean condition) { return condition ? true : false; }

  // Objects follow the array in the heap, so that a load past its end finds something other than null.
  static Object[] filled(Object[] array, Object element) {
    litter = new Object();
    litter = new Object();
    litter = new Object();
    for (int i = 0; i < array.length; i++) array[i] = element;
    return array;
  }

  // The elements of every array of primitives start at the same offset.
  static long elementOffset(int index, int length, int size) {
    if (index < 0 || index >= length) throw new Failure();
    return Unsafe.ARRAY_LONG_BASE_OFFSET + (long) index * size;
  }

  static long fieldOffset(Class<?> holder, String name) {
    try {
      return UNSAFE.objectFieldOffset(holder.getDeclaredField(name));
    } catch (NoSuchFieldException e) {
      throw new AssertionError(e);
    }
  }

  void renew(int round, int phase) {}
  void upset(int number) {}
  long entry0(int round) { return 0; }
  long entry1(int round) { return 0; }
  long entry2(int round) { return 0; }
  long audit(int round) { return 0; }

  private long checksum;
  private int failures;

  private void mix(long value) { checksum = checksum * 31 + value + (checksum >>> 50); }

  // Some of the time, also where it was thrown, and which index or length was wrong.
  private void mix(Throwable thrown) {
    mix(thrown.getClass().getName().length());
    if (failures++ % 32 != 0 || thrown instanceof LinkageError) return;
    if (thrown instanceof IndexOutOfBoundsException || thrown instanceof NegativeArraySizeException)
      mix(String.valueOf(thrown.getMessage()).hashCode());
    for (StackTraceElement frame : thrown.getStackTrace())
      if (frame.getClassName().startsWith("Random")) mix(frame.getLineNumber());
  }

  private void attempt(int step, int round) {
    try {
      switch (step) {
        case 0 -> mix(entry0(round));
        case 1 -> mix(entry1(round));
        case 2 -> mix(entry2(round));
        case ENTRIES -> mix(audit(round));
        default -> upset(round / ROUNDS_BETWEEN_RENEWALS);
      }
    } catch (RuntimeException | ExceptionInInitializerError | NoClassDefFoundError thrown) {
      mix(thrown);
    }
  }

  private void play(int rounds) {
    for (int round = 0; round < rounds; round++) {
      int phase = round * PHASES / rounds, age = round % ROUNDS_BETWEEN_RENEWALS;
      if (age == 0) renew(round, phase);
      for (int step = 0; step < ENTRIES; step++) attempt(step, round);
      if (age == 11) attempt(ENTRIES, round);
      if (age == 12 && phase >= 2) attempt(ENTRIES + 1, round);
    }
    renew(0, 0);  // lets go of all that the program has linked together
  }

  // The copies share their code and no state, so the counts are the same however they interleave. HotSpot's counters
  // lose updates in a race, so there the threads take turns.
  private static void playOnThreads(int rounds, Harness[] copies) {
    Semaphore turns = new Semaphore(Integer.getInteger("threadsAtOnce", copies.length));
    Thread[] threads = new Thread[copies.length];
    for (int i = 0; i < copies.length; i++) {
      Harness copy = copies[i];
      threads[i] = new Thread() {
        public void run() {
          try {
            copy.play(rounds);
          } finally {
            turns.release();
          }
        }
      };
      turns.acquireUninterruptibly();  // before run() is entered, which counts too
      threads[i].start();
    }
    try {
      for (Thread thread : threads) thread.join();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  // The name comes first, so that a crash shows it.
  static void run(String name, int rounds, Harness... copies) {
    System.out.print(name);
    System.out.flush();
    if (copies.length == 1) copies[0].play(rounds);
    else playOnThreads(rounds, copies);
    StringBuilder line = new StringBuilder();
    for (Harness copy : copies) line.append(' ').append(copy.checksum);
    System.out.println(line);
  }

  static {
    try {
      Field field = Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      UNSAFE = (Unsafe) field.get(null);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
    // These fill the receiver rows, so no program is inlined here, and each compiles alone much as it does in a batch.
    for (Harness idle : new Harness[] {new Harness() {}, new Harness() {}}) idle.play(4 * ROUNDS_BETWEEN_RENEWALS);
  }
}
