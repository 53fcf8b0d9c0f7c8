import java.io.Serializable;
import java.util.function.*;

// Lambdas and each kind of method reference, with the boxing, widening and casts that linking must add.
public class Lambdas {
  interface Marker {}
  interface Wide { double apply(int a, long b, float c); }
  interface Generic<T> { T twice(T value); }
  interface OnText { String twice(String value); }
  interface Bridged extends Generic<String>, OnText {}

  static class Base {
    String name() { return "base"; }
  }

  static class Counter extends Base {
    int count;
    Counter() {}
    Counter(int count) { this.count = count; }
    int add(int amount) { return count += amount; }
    @Override String name() { return "counter"; }
    private int secret() { return -count; }
    Supplier<String> both() { Supplier<String> parent = super::name; return () -> parent.get() + name() + count; }
  }

  static long widen(long a, double b, double c) { return (long) (a + b + c); }
  static IntUnaryOperator adder(int n) { return x -> x + n; }

  public static void main(String[] args) {
    long j = 1L << 40;
    double d = 0.5;
    byte b = -1;
    Wide captured = (x, y, z) -> x + y + z + j + d + b + args.length;
    Wide widened = Lambdas::widen;
    System.out.println((long) (captured.apply(1, 2, 3.5f) + widened.apply(4, 5, 6)));
    Supplier<Counter> make = Counter::new;
    Function<Integer, Counter> makeWith = Counter::new;
    Counter counter = makeWith.apply(5);
    IntConsumer dropsResult = counter::add;
    BiFunction<Counter, Integer, Object> unbound = Counter::add;
    ToLongFunction<Counter> secret = Counter::secret;
    Function<Base, String> virtual = Base::name;
    ToIntFunction<CharSequence> viaInterface = CharSequence::length;
    IntFunction<int[][]> array = int[][]::new;
    dropsResult.accept(2);
    System.out.println(unbound.apply(counter, 3) + " " + secret.applyAsLong(counter) + " " + virtual.apply(make.get()));
    System.out.println(counter.both().get() + viaInterface.applyAsInt("four") + array.apply(3).length);
    Bridged bridged = text -> text + text;
    System.out.println(((Generic<String>) bridged).twice("a") + ((OnText) bridged).twice("b"));
    Object marked = (Runnable & Marker & Serializable) () -> {};
    System.out.println(marked instanceof Marker && marked instanceof Serializable);
    try {
      @SuppressWarnings("unchecked") Function<Object, Object> raw = (Function<Object, Object>) (Object) virtual;
      raw.apply("not a Base");
    } catch (ClassCastException e) {
      System.out.println("cast checked");
    }
    try {
      makeWith.apply(null);
    } catch (NullPointerException e) {
      System.out.println("unboxing checked");
    }
    IntUnaryOperator[] steps = {adder(1), x -> x * 3, Math::abs, adder(2).andThen(x -> x ^ 0x55)};
    int value = 0;
    for (int i = 0; i < 30000; i++) value = adder(i).applyAsInt(steps[i & 3].applyAsInt(value));
    System.out.println(value);
  }
}
