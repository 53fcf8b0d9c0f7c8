// Reads from an address that is neither null nor mapped.
public class Crashing {
  static int peek(sun.misc.Unsafe unsafe) { return unsafe.getInt(1L << 46); }

  public static void main(String[] args) throws Exception {
    var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    System.out.println(peek((sun.misc.Unsafe) field.get(null)));
  }
}
