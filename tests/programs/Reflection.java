import java.lang.reflect.*;
import java.util.*;

// Core reflection as serializers and containers use it.
public class Reflection {
  static class Bean<T extends Number> {
    static { System.out.println("Bean initialized"); }
    public static int made;
    private final String name;
    protected transient long weight = 5;
    List<T> items;

    private Bean(String name, int weight) { this.name = name; this.weight += weight; made++; }
    public double scale(int by, double and) { return weight * by * and; }
    static void fail() { throw new IllegalStateException("inside"); }
  }

  record Point(int x, String label) {}

  public static void main(String[] args) throws Exception {
    Class<?> type = Class.forName("Reflection$Bean", false, Reflection.class.getClassLoader());
    System.out.println(type.getCanonicalName() + " " + Modifier.toString(type.getModifiers()));
    Constructor<?> constructor = type.getDeclaredConstructor(String.class, int.class);
    constructor.setAccessible(true);
    Object bean = constructor.newInstance("bean", 2);
    type.getDeclaredField("weight").setLong(bean, 9);
    for (Field field : type.getDeclaredFields()) {
      field.setAccessible(true);
      System.out.println(field.toGenericString() + " = " + field.get(bean));
    }
    Method scale = type.getMethod("scale", int.class, double.class);
    double sum = 0;
    for (int i = 0; i < 100; i++) sum += (Double) scale.invoke(bean, i, 0.5f);
    System.out.println(scale + " " + sum + " " + Arrays.toString(type.getTypeParameters()[0].getBounds()));
    try {
      type.getDeclaredMethod("fail").invoke(null);
    } catch (InvocationTargetException e) {
      System.out.println(e.getCause());
    }
    try {
      scale.invoke(bean, "wrong", 1.0);
    } catch (IllegalArgumentException e) {
      System.out.println("argument checked");
    }
    try {
      Class.forName("no.such.Type");
    } catch (ClassNotFoundException e) {
      System.out.println(e);
    }
    Object grid = Array.newInstance(long.class, 2, 3);
    Array.setLong(Array.get(grid, 1), 2, 7);
    System.out.println(Arrays.deepToString((Object[]) grid) + Class.forName("[[J").isInstance(grid));
    System.out.println(Arrays.toString(Point.class.getRecordComponents()) + Point.class.getEnclosingClass());
    System.out.println(Arrays.toString(ArrayList.class.getInterfaces()) + List.class.isAssignableFrom(Stack.class));
  }
}
