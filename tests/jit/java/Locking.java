// Methods whose listings show whether a monitor or an exception was left out.
public class Locking {
  static final int[] NUMBERS = {1, 2, 3};
  static Locking published;
  int count;

  synchronized int add(int amount) { return count += amount; }

  static int local(int i) { return new Locking().add(i); }

  static int localBlock(int i) {
    Locking locking = new Locking();
    synchronized (locking) {
      return locking.add(i) - i;
    }
  }

  static int shared(int i) { return (published = new Locking()).add(i); }

  static int dropsException(int i) {
    try {
      return NUMBERS[i & 3];
    } catch (ArrayIndexOutOfBoundsException e) {
      return 0;
    }
  }

  public static void main(String[] args) {
    long sum = 0;
    for (int i = 0; i < 100_000; i++) sum += local(i) + localBlock(i) + shared(i) + dropsException(i);
    System.out.println(sum);
  }
}
