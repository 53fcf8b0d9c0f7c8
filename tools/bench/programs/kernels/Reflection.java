package kernels;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;

// Members and classes that are looked at as the program runs.
public final class Reflection {
  public static final class Cell implements Cloneable {
    public int value;

    public Cell(int value) { this.value = value; }

    public int plus(int more) { return value + more; }

    @Override
    public Cell clone() throws CloneNotSupportedException { return (Cell) super.clone(); }
  }

  static final int N = 5000;
  static final Object[] VALUES = {"text", 1, 2.0, new int[0], new Cell(1), new StringBuilder(), 3L, 'c'};
  static final Class<?>[] TYPES = {Number.class, CharSequence.class, Comparable.class};
  static final Object[] KEPT = new Object[64];
  static final Method PLUS;
  static final Field VALUE;
  static final Constructor<Cell> CONSTRUCTOR;

  static {
    try {
      PLUS = Cell.class.getMethod("plus", int.class);
      VALUE = Cell.class.getField("value");
      CONSTRUCTOR = Cell.class.getConstructor(int.class);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  public static long invoke() throws Exception {
    Cell cell = new Cell(3);
    long sum = 0;
    for (int i = 0; i < N; i++) sum += (Integer) PLUS.invoke(cell, i & 63);
    return sum;
  }

  public static long fields() throws Exception {
    Cell cell = new Cell(3);
    for (int i = 0; i < N; i++) VALUE.setInt(cell, (Integer) VALUE.get(cell) + i & 63);
    return cell.value;
  }

  public static long newInstance() throws Exception {
    for (int i = 0; i < N; i++) KEPT[i & 63] = CONSTRUCTOR.newInstance(i & 63);
    return ((Cell) KEPT[63]).value;
  }

  public static long proxy() {
    IntUnaryOperator twice = (IntUnaryOperator) Proxy.newProxyInstance(Reflection.class.getClassLoader(),
        new Class<?>[] {IntUnaryOperator.class}, (self, method, arguments) -> (Integer) arguments[0] * 2);
    long sum = 0;
    for (int i = 0; i < N; i++) sum += twice.applyAsInt(i & 63);
    return sum;
  }

  public static long subtypeTests() {
    long sum = 0;
    for (int i = 0; i < N; i++) {
      Class<?> type = TYPES[i % 3];
      sum += (type.isInstance(VALUES[i & 7]) ? 1 : 0) + (type.isAssignableFrom(VALUES[i + 1 & 7].getClass()) ? 2 : 0);
    }
    return sum;
  }

  public static long classQueries() {
    long sum = 0;
    for (int i = 0; i < N; i++) {
      Class<?> type = VALUES[i & 7].getClass();
      sum += type.getModifiers() + (type.isArray() || type.isInterface() || type.isPrimitive() ? 1 : 0);
      if (type.getSuperclass() == Number.class) sum++;
    }
    return sum;
  }

  public static long newArrays() {
    long sum = 0;
    for (int i = 0; i < N; i++) sum += Array.getLength(KEPT[i & 63] = Array.newInstance(TYPES[i % 3], i & 7));
    return sum;
  }

  public static long cloneObjects() throws Exception {
    Cell cell = new Cell(5);
    for (int i = 0; i < N; i++) KEPT[i & 63] = cell.clone();
    return ((Cell) KEPT[63]).value;
  }
}
