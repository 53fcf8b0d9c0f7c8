// The parts of the class library that lean on the VM: modules, resources, reflection's generated code, locales,
// serialization, stack walking and security providers.
import java.io.*;
import java.lang.reflect.*;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.text.NumberFormat;
import java.time.*;
import java.time.format.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.zip.*;

public class PlatformLibrary {
  static class Saved implements Serializable {
    int number = 3;
    transient int forgotten = 4;
    List<String> names = new ArrayList<>(List.of("x"));

    @Override
    public String toString() {
      return number + " " + forgotten + " " + names;
    }
  }

  static void show(Callable<Object> action) {
    try {
      System.out.println(action.call());
    } catch (Exception e) {
      System.out.println(e.getClass().getName());
    }
  }

  static Object roundTrip(Object value) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(new GZIPOutputStream(bytes))) {
      out.writeObject(value);
    }
    return new ObjectInputStream(new GZIPInputStream(new ByteArrayInputStream(bytes.toByteArray()))).readObject();
  }

  public static long add(int a, long b) {
    return a + b;
  }

  static int lengths(String text, long unused, int[] numbers) {
    return text.length() + numbers.length;
  }

  static void modules() {
    show(() -> String.class.getModule() + " " + String.class.getPackage() + " " + Runtime.version().feature());
    show(() -> Saved.class.getModule().isNamed() + " " + Saved.class.getClassLoader().getName());
    show(() -> Thread.currentThread() + " " + Thread.currentThread().getContextClassLoader().getName());
    show(() -> String.class.getDeclaredField("value").trySetAccessible());
    show(() -> Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe").trySetAccessible());
    show(() -> Class.forName("PlatformLibrary", false, null));
    show(
        () -> Object.class.getResource("Object.class") + " " + Object.class.getResourceAsStream("Object.class").read());
    show(() -> java.util.random.RandomGeneratorFactory.of("L64X128MixRandom").create(1).nextLong());
  }

  static void reflection() throws Exception {
    Method add = PlatformLibrary.class.getMethod("add", int.class, long.class);
    long sum = 0;
    for (int i = 0; i < 100; i++) sum += (Long) add.invoke(null, i, 'a');  // often enough to get a generated accessor
    System.out.println(sum);
    Object proxy = Proxy.newProxyInstance(Saved.class.getClassLoader(), new Class<?>[] {Supplier.class},
        (self, method, arguments) -> method.getName());
    System.out.println(((Supplier<?>) proxy).get() + " " + proxy + " " + Proxy.isProxyClass(proxy.getClass()));
    System.out.println(StackWalker.getInstance().walk(frames -> frames.map(Object::toString).toList()).toString());
    for (String text : new String[] {null, ""}) {
      try {
        lengths(text, 0, null);
      } catch (NullPointerException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  static void text() {
    for (Locale locale : List.of(Locale.ROOT, Locale.ENGLISH, Locale.US, Locale.UK, Locale.GERMANY))
      System.out.printf(locale, "%,d %,.2f%n", 1234567, 12345.678);
    show(() -> NumberFormat.getCurrencyInstance(Locale.US).format(3.5));
    show(() -> ZonedDateTime.of(2020, 3, 8, 1, 0, 0, 0, ZoneId.of("America/New_York")).plusHours(2)
        .format(DateTimeFormatter.ofPattern("EEEE d MMMM uuuu HH:mm xxx", Locale.ITALY)).replace('\u00ec', 'i'));
    show(() -> Arrays.toString("\u3042".getBytes("Shift_JIS")) + Arrays.toString("a".getBytes("IBM037")));
  }

  public static void main(String[] args) throws Exception {
    modules();
    reflection();
    text();
    int captured = 41;
    show(() -> roundTrip(new Saved()));
    show(() -> ((Supplier<?>) roundTrip((Supplier<Integer> & Serializable) () -> captured + 1)).get());
    show(() -> HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(new byte[99])));
    show(() -> BigInteger.valueOf(7).modPow(BigInteger.TEN.pow(40), BigInteger.TWO.pow(127).subtract(BigInteger.ONE)));
    show(() -> new Random(1).nextGaussian());
  }
}
