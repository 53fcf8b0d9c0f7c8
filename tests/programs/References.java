// Weak, soft and phantom references and their queues. A conservative collector may keep a few dead objects, so the
// program asks only that most go.
// Options: -Xmx32m
// Counts vary: with how many references each collection clears.
import java.lang.ref.*;
import java.util.*;

public class References {
  static final int COUNT = 1000;

  static int drain(ReferenceQueue<Object> queue) throws InterruptedException {
    int count = 0;
    while (queue.remove(100) != null) count++;
    return count;
  }

  public static void main(String[] args) throws InterruptedException {
    ReferenceQueue<Object> dead = new ReferenceQueue<>(), cleared = new ReferenceQueue<>();
    List<Reference<Object>> references = new ArrayList<>();
    Map<Object, Integer> table = new WeakHashMap<>();
    Object kept = new Object();
    for (int i = 0; i < COUNT; i++) {
      references.add(i % 2 == 0 ? new WeakReference<>(new Object(), dead) : new PhantomReference<>(new Object(), dead));
      references.add(new WeakReference<>(new Object(), cleared));
      references.get(references.size() - 1).clear();
      table.put(i == 0 ? kept : new Object(), i);
    }
    Reference<Object> weak = new WeakReference<>(kept), soft = new SoftReference<>(new int[10]);
    System.gc();
    System.out.println("enqueued " + (drain(dead) > COUNT * 9 / 10) + ", of those cleared by hand " + drain(cleared));
    System.out.println("table " + (table.size() < COUNT / 10) + " " + table.get(kept));
    System.out.println("kept " + (weak.get() == kept) + " " + weak.refersTo(kept) + " " + (soft.get() != null));

    // Four times the heap, held softly.
    for (int i = 0; i < 2048; i++) references.add(new SoftReference<>(new byte[64 << 10]));
    System.out.println(references.size());
  }
}
