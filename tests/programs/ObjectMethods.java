// Inner classes, cloning, boxing, class names, assertions and System.arraycopy.
// Options: -ea -Dgreeting=hello
public class ObjectMethods implements Cloneable {
  private int value = 3;
  private long[] shared = {1};

  class Inner {
    int outerValue() { return value++; }
  }

  static class Uncloneable {
    Object copy() throws CloneNotSupportedException { return clone(); }
  }

  static void copy(Object from, int start, Object to, int at, int length) {
    try {
      System.arraycopy(from, start, to, at, length);
      System.out.println("copied");
    } catch (RuntimeException e) {
      System.out.println(e.getClass().getName());
    }
  }

  public static void main(String[] args) throws Exception {
    ObjectMethods original = new ObjectMethods();
    original.new Inner().outerValue();
    ObjectMethods twin = (ObjectMethods) original.clone();
    System.out.println(twin.value + " " + (twin.shared == original.shared) + " " + twin.equals(original));
    System.out.println(original.hashCode() == System.identityHashCode(original));
    try {
      new Uncloneable().copy();
    } catch (CloneNotSupportedException e) {
      System.out.println(e);
    }
    class Local {}
    for (Class<?> type : new Class<?>[] {int.class, int[][].class, String[].class, Inner.class, Local.class,
             new Object(){}.getClass(), Runnable.class, void.class}) {
      System.out.println(
          type + " " + type.getSimpleName() + " " + type.getComponentType() + " " + type.getSuperclass());
    }
    Integer small = 127, sameSmall = 127, large = 128, sameLarge = 128;
    System.out.println((small == sameSmall) + " " + large.equals(sameLarge) + " " + Long.valueOf(127).equals(small));
    System.out.println(new String("pooled").intern() == "pooled");
    try {
      assert args.length > 0 : System.getProperty("greeting");
    } catch (AssertionError e) {
      System.out.println(e);
    }
    int[] ints = {1, 2, 3, 4, 5};
    String[] strings = new String[3];
    copy(ints, 0, ints, 1, 4);
    copy(ints, 2, ints, 0, 3);
    copy(ints, 5, ints, 5, 0);
    copy(ints, 3, ints, 0, 3);
    copy(ints, 1, ints, 1, Integer.MAX_VALUE);
    copy(ints, 0, ints, 0, -1);
    copy(ints, 0, new long[5], 0, 0);
    copy(null, 0, ints, 0, 0);
    copy("text", 0, ints, 0, 0);
    copy(new Object[] {"a", 1, "c"}, 0, strings, 0, 3);
    System.out.println(java.util.Arrays.toString(ints) + java.util.Arrays.toString(strings));
  }
}
