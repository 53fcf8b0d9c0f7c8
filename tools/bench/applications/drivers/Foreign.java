// JNA: calls the C library, which calls back, also from a thread of its own.
import com.sun.jna.*;
import com.sun.jna.ptr.LongByReference;

public class Foreign {
  public interface C extends Library {
    interface Order extends Callback { int invoke(Pointer a, Pointer b); }
    interface Start extends Callback { Pointer invoke(Pointer argument); }

    void qsort(int[] numbers, long count, long size, Order order);
    int pthread_create(LongByReference thread, Pointer attributes, Start start, Pointer argument);
    int pthread_join(long thread, Pointer result);
  }

  public static void main(String[] args) {
    C c = Native.load("c", C.class);
    int[] numbers = new java.util.Random(1).ints(9000, 0, 1_000_000).toArray();
    c.qsort(numbers, numbers.length, Integer.BYTES, (a, b) -> Integer.compare(a.getInt(0), b.getInt(0)));
    C.Start start = argument -> {
      System.out.println(numbers[4500]);
      return null;
    };
    LongByReference thread = new LongByReference();
    c.pthread_create(thread, null, start, null);
    c.pthread_join(thread.getValue(), null);
    java.lang.ref.Reference.reachabilityFence(start);
  }
}
