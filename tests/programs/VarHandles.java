import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

// Field and array VarHandles used by the program itself.
// Counts vary: HotSpot links these calls through method handles, and counts them in its own way.
public class VarHandles {
  int count;
  Object item;
  static long total;

  public static void main(String[] args) throws ReflectiveOperationException {
    VarHandle count = MethodHandles.lookup().findVarHandle(VarHandles.class, "count", int.class);
    VarHandle item = MethodHandles.lookup().findVarHandle(VarHandles.class, "item", Object.class);
    VarHandle total = MethodHandles.lookup().findStaticVarHandle(VarHandles.class, "total", long.class);
    VarHandle element = MethodHandles.arrayElementVarHandle(long[].class);
    VarHandles subject = new VarHandles();
    long[] longs = new long[3];
    for (int i = 0; i < 8000; i++) {
      int before = (int) count.getAndAdd(subject, 2);
      element.setRelease(longs, i % 3, (long) element.getVolatile(longs, i % 3) + before);
      total.setOpaque((long) total.get() + 1);
    }
    System.out.println(item.compareAndSet(subject, null, "set") + " " + item.compareAndSet(subject, null, "again"));
    System.out.println(subject.count + " " + subject.item + " " + VarHandles.total + " " + longs[2]);
    try {
      element.set(longs, 3, 0L);
    } catch (ArrayIndexOutOfBoundsException e) {
      System.out.println("bounds checked");
    }
  }
}
