import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Well-known ways to defeat a JIT, and some that only look like it. The arguments are a case's name and its variant.
 * It warms up, prints "ready", and then goes on working until stdin closes.
 */
public class Troubles {
  abstract static class Case {
    void prepare() throws Throwable {}
    abstract int work() throws Throwable;
  }

  static final class Pair {
    final int a, b;
    Pair(int a, int b) { this.a = a; this.b = b; }
  }

  static String variant;
  static volatile int sink;

  static class TooBig extends Case {
    static int rare(int x) {
      /* times 60 */ x = x * 31 + 7;
      return x;
    }
    static int whole(Pair pair) {
      int x = pair.a + pair.b;
      if (pair.b < 0) {
        /* times 60 */ x = x * 31 + 7;
      }
      return x;
    }
    static int split(Pair pair) { return pair.b < 0 ? rare(pair.a + pair.b) : pair.a + pair.b; }

    final boolean isSplit = variant.equals("split");
    int work() {
      int sum = 0;
      for (int i = 0; i < 1000; i++) sum += isSplit ? split(new Pair(i, i & 7)) : whole(new Pair(i, i & 7));
      return sum;
    }
  }

  static class AlreadyBig extends Case {
    static final Map<String, Integer> hashed = new HashMap<>();
    static final Map<Integer, String> sorted = new TreeMap<>();
    static int lookUp(Pair pair, boolean slow) {
      if (!slow) return pair.a;
      String name = new StringBuilder().append('k').append(pair.a & 63).toString().toUpperCase();
      hashed.put(name, pair.a);
      sorted.put(pair.a & 63, name);
      return hashed.get(name) + sorted.get(pair.a & 63).length();
    }
    static int fastPath(Pair pair) { return pair.a; }

    final boolean isSplit = variant.equals("split");
    void prepare() {
      for (int i = 0; i < 30_000; i++) sink += lookUp(new Pair(i, 0), i % 2 == 0);
    }
    int work() {
      int sum = 0;
      for (int i = 0; i < 1000; i++) sum += isSplit ? fastPath(new Pair(i, 0)) : lookUp(new Pair(i, 0), false);
      return sum;
    }
  }

  static class Huge extends Case {
    static int half(int x) {
      /* times 550 */ x = x * 31 + 7;
      return x;
    }
    static int huge(int x) {
      /* times 1100 */ x = x * 31 + 7;
      return x;
    }
    final boolean isSplit = variant.equals("split");
    int work() {
      int sum = 0;
      for (int i = 0; i < 4; i++) sum += isSplit ? half(half(i)) : huge(i);
      return sum;
    }
  }

  /** Each phase takes a branch that the last left out, until the optimizer stops recompiling for that. */
  static class Storm extends Case {
    static int mix(int phase, int x) {
      int step = 0;
      /* times 40 */ x += phase > step++ ? x * 31 : 5;
      return x;
    }
    void prepare() {
      for (int phase = 0; phase < 14; phase++) repeat(phase);
    }
    static void repeat(int phase) {
      for (int i = 0; i < 20_000; i++) sink += mix(phase, i);
    }
    int work() { return mix(40, sink) + mix(40, 1); }
  }

  static class Retarget extends Case {
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle FACTOR = SITE.dynamicInvoker();
    static volatile int factor = 1;
    static int scale(int x) throws Throwable { return (int) FACTOR.invokeExact() * x; }

    final boolean hasField = variant.equals("field");
    int rounds;
    int work() throws Throwable {
      if (++rounds % 200 == 0) {
        if (hasField) factor = rounds;
        else SITE.setTarget(MethodHandles.constant(int.class, rounds));
      }
      int sum = 0;
      for (int i = 0; i < 100; i++) sum += hasField ? factor * i : scale(i);
      return sum;
    }
  }

  static class SuperCache extends Case {
    interface Left {}
    interface Right {}
    static class Common implements Left, Right {}
    static class Rare implements Left, Right {}
    static class Rarer implements Left, Right {}
    static boolean isLeft(Object value) { return value instanceof Left; }
    static boolean isRight(Object value) { return value instanceof Right; }

    final Object[] values = new Object[256];
    final boolean classFirst = variant.equals("class");
    void prepare() {
      Object[] all = {new Common(), new Rare(), new Rarer()};
      for (int i = 0; i < 30_000; i++)
        sink += isLeft(all[i % 50 < 2 ? 1 + i % 2 : 0]) && isRight(all[i % 50 < 2 ? 1 + i % 2 : 0]) ? 1 : 0;
      for (int i = 0; i < values.length; i++) values[i] = new Common();
    }
    int work() {
      int sum = 0;
      for (Object value : values)
        sum += (classFirst && value instanceof Common) || (isLeft(value) && isRight(value)) ? 1 : 0;
      return sum;
    }
  }

  static class Streams extends Case {
    final List<Integer> list = IntStream.range(0, 200).boxed().collect(Collectors.toList());
    final boolean hasLoop = variant.equals("loop");
    void prepare() {
      for (int i = 0; i < 500 && !variant.equals("clean"); i++) {
        sink += list.stream().filter(x -> x > 5).mapToLong(x -> x + 1).max().getAsLong();
        sink += list.stream().map(x -> x).filter(x -> x > 7).mapToLong(x -> x + 2).filter(x -> x > 0).count();
        sink += list.stream().mapToInt(x -> x).sum() + list.stream().filter(x -> x > 3).count();
        sink += list.stream().filter(x -> x > 9).map(x -> x).mapToLong(x -> x + 3).map(x -> x).sum();
      }
    }
    long hot() { return list.stream().filter(x -> (x & 1) == 0).mapToLong(x -> x * 3L).sum(); }
    long loop() {
      long sum = 0;
      for (int x : list) sum += (x & 1) == 0 ? x * 3L : 0;
      return sum;
    }
    int work() { return (int) (hasLoop ? loop() : hot()); }
  }

  /** Copies of one class fill the code cache before the real work begins. */
  static class Full extends Case {
    public static class Filler implements IntUnaryOperator {
      public int applyAsInt(int x) {
        /* times 100 */ x += x % 3 == 0 ? 31 : 7;
        return x;
      }
    }
    static class Copier extends ClassLoader {
      Class<?> copy(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }
    final IntUnaryOperator[] copies = new IntUnaryOperator[400];
    void prepare() throws Exception {
      byte[] bytes = Files.readAllBytes(Paths.get(System.getProperty("java.class.path"), "Troubles$Full$Filler.class"));
      for (int i = 0; i < copies.length; i++) {
        copies[i] = (IntUnaryOperator) new Copier().copy(bytes).getConstructor().newInstance();
        for (int j = 0; j < 400; j++) sink += copies[i].applyAsInt(j);
      }
    }
    int work() {
      int sum = 0;
      for (int i = 0; i < 100; i++) sum += i % 3 == 0 ? sum * 31 : i;
      return sum;
    }
  }

  /** Each helper's profile is megamorphic, but every caller tells the compiler the class. */
  static class Inlined extends Case {
    interface Value { int get(); }
    static final class One implements Value { int v = 1; public int get() { return v; } }
    static final class Two implements Value { int v = 2; public int get() { return v; } }
    static final class Six implements Value { int v = 6; public int get() { return v; } }
    static int read(Value value) { return value.get(); }
    static int apply(IntUnaryOperator operator, int x) { return operator.applyAsInt(x) + 1; }
    static int a(int x) { return apply(y -> y + 1, x); }
    static int b(int x) { return apply(y -> y * 3, x); }
    static int c(int x) { return apply(y -> y ^ 5, x); }
    static int d(int x) { return apply(y -> y - 9, x); }

    final One one = new One();
    final Two two = new Two();
    final Six six = new Six();
    int work() {
      int sum = 0;
      for (int i = 0; i < 100; i++) sum += read(one) + read(two) + read(six) + a(i) + b(i) + c(i) + d(i) + one.get();
      return sum;
    }
  }

  /** Loading a subclass invalidates code that then never runs again. */
  static class Abandoned extends Case {
    static class Base { int step(int x) { return x * 31 + 7; } }
    static class Late extends Base { int step(int x) { return x; } }
    static int walk(Base base) {
      int sum = 0;
      for (int i = 0; i < 2000; i++) sum += base.step(i);
      return sum;
    }
    void prepare() throws Exception {
      for (int i = 0; i < 20_000; i++) sink += walk(new Base());
      Class.forName("Troubles$Abandoned$Late");
    }
    int work() { return sink * 31; }
  }

  static void warmUp(Case chosen) throws Throwable {
    for (int i = 0; i < 8000; i++) sink += chosen.work();
  }

  public static void main(String[] args) throws Throwable {
    variant = args[1];
    Case chosen = (Case) Class.forName("Troubles$" + args[0]).getDeclaredConstructor().newInstance();
    System.out.println("warming up"); // with a full code cache, a method that is first called may fail to link
    new Thread(() -> {
      try {
        System.in.read();
      } catch (java.io.IOException e) {
        throw new AssertionError(e);
      }
      System.exit(0);
    }).start();
    chosen.prepare();
    warmUp(chosen);
    System.out.println("ready");
    for (;;) sink += chosen.work();
  }
}
