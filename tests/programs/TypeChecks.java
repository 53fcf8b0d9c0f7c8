// instanceof, checkcast and array stores against classes, deep hierarchies, interfaces and arrays, passing and failing.
public class TypeChecks {
  interface Marked {}
  interface Special extends Marked {}
  static class A {}
  static class B extends A implements Special {}
  static class C extends B {}
  static class D extends C {}
  static class E extends D {}
  static class F extends E {}
  static class G extends F {}
  static class H extends G {}
  static class I extends H {}
  static final class J extends I {}

  static int classify(Object o) {
    return (o instanceof A ? 1 : 0) | (o instanceof Marked ? 2 : 0) | (o instanceof I ? 4 : 0)
        | (o instanceof J ? 8 : 0) | (o instanceof Object[] ? 16 : 0) | (o instanceof A[] ? 32 : 0)
        | (o instanceof Marked[] ? 64 : 0) | (o instanceof int[] ? 128 : 0) | (o instanceof Cloneable ? 256 : 0)
        | (o instanceof java.io.Serializable[] ? 512 : 0) | (o instanceof Object[][] ? 1024 : 0)
        | (o instanceof Object ? 2048 : 0);
  }

  static int cast(Object o) {
    try {
      Marked marked = (Marked) o;
      return (D) marked == null ? 1 : 2;
    } catch (ClassCastException e) {
      return 3;
    }
  }

  static int store(Object[] array, int index, Object value) {
    try {
      array[index] = value;
      return 1;
    } catch (ArrayStoreException e) {
      return 2;
    } catch (ArrayIndexOutOfBoundsException e) {
      return 3;
    }
  }

  // A compiler can decide each of these checks, but must count them all the same.
  static int provable() {
    Object fresh = new C();
    Object nothing = null;
    Object[] box = new Object[1];
    box[0] = fresh;
    box[0] = nothing;
    return (fresh instanceof B ? 1 : 0) + (fresh instanceof J ? 2 : 0) + ((A) fresh == (A) nothing ? 4 : 0);
  }

  public static void main(String[] args) {
    Object[] values = {null, new A(), new B(), new H(), new I(), new J(), "text", new int[0], new long[0],
        new int[0][], new A[0], new C[0], new Special[0], new String[0][], new Object[0]};
    Object[][] arrays = {new Object[1], new A[1], new Marked[1], new J[1], new Object[1][], new Cloneable[1]};
    for (Object value : values) {
      int stores = 0;
      for (Object[] array : arrays) stores = stores * 10 + store(array, 0, value);
      System.out.println(classify(value) * 10 + cast(value));
      System.out.println(stores);
    }
    long sum = 0;
    for (int i = 0; i < 12000; i++) {
      Object value = values[i % 50 == 0 ? i / 50 % values.length : 3 + i % 3];
      sum += classify(value) + cast(value) + store(arrays[i % 3], i % 1000 / 999, value) + provable();
    }
    System.out.println(sum);
  }
}
