// An object stays alive up to its reachabilityFence, even in hot code that has no other use for it.
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

public class Fences {
  static Reference<Object> watched;
  static int lost;

  // Too big to inline where it is rarely called, so no copy of the reference is left in the caller's frame.
  static Object watchedObject() {
    Object object = lost % 2 == 0 ? new int[2] : lost % 3 == 0 ? new StringBuilder() : new Object();
    watched = new WeakReference<>(object);
    return object;
  }

  static Object open(boolean collects) { return collects ? watchedObject() : "unwatched"; }

  // A conservative collector would find the object in the words that earlier calls have left.
  static long overwriteStack(int depth, long a, long b, long c) {
    return depth == 0 ? 0 : overwriteStack(depth - 1, a, b, c) + a + b + c;
  }

  // Not inlined either, since a guard here would keep the caller's variables alive.
  static void collect() {
    for (int k = 0; k < 2; k++) {
      overwriteStack(40, k, k, k);
      System.gc();
    }
    if (watched.refersTo(null)) lost++;
  }

  static void work(boolean collects) {
    if (collects) collect();
  }

  static void straight(boolean collects) {
    Object resource = open(collects);
    work(collects);
    Reference.reachabilityFence(resource);
  }

  static void inFinally(boolean collects) {
    Object resource = open(collects);
    try {
      work(collects);
    } finally {
      Reference.reachabilityFence(resource);
    }
  }

  static void afterLoop(boolean collects) {
    Object resource = open(collects);
    for (int k = 0; k < 3; k++) work(collects && k == 2);
    Reference.reachabilityFence(resource);
  }

  public static void main(String[] args) {
    for (int i = 0; i < 20_000; i++) {
      boolean collects = i % 1_000 == 0;
      straight(collects);
      inFinally(collects);
      afterLoop(collects);
    }
    System.out.println(lost + " collected too soon");
  }
}
