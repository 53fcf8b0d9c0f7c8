// Class loaders of the program's own: name spaces, delegation, constraints, reflection, proxies and unloading.
// The low thresholds keep the compiler at work, and so holding classes, when the heap fills.
// Options: -Xmx48m -XX:CompileThresholdScaling=0.02
// Counts vary: the oracle tells methods apart by name.
import java.io.*;
import java.lang.reflect.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.*;
import java.util.*;
import java.util.function.*;

public class Loaders {
  public static class Token {}

  public static class Plugin implements IntSupplier {
    static int calls;
    public int getAsInt() {
      IntUnaryOperator twice = n -> new Plugin[][] {{this, this}}[0].length * n;
      return twice.applyAsInt(++calls);
    }
    public static Object token() { return new Token(); }
    public static void takeToken() { new Token(); give(); }
    public static void peek() { Loaders.inPackage(); }
    public static int caught() {
      try {
        return Integer.parseInt("x");
      } catch (IllegalArgumentException e) {
        return -1;
      }
    }
    public static void fail() { throw new IllegalStateException(); }
  }

  public static Token give() { return new Token(); }
  static void inPackage() {}

  // Defines the classes that it is given itself, and leaves the rest to its parent.
  static class Own extends ClassLoader {
    final List<String> own;

    Own(String name, String... own) {
      super(name, Loaders.class.getClassLoader());
      this.own = List.of(own);
    }

    Class<?> define(String name, String file) throws ClassNotFoundException {
      try (InputStream in = getResourceAsStream(file + ".class")) {
        byte[] bytes = in.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length, new ProtectionDomain(null, null, this, null));
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (own.contains("not " + name)) throw new ClassNotFoundException("withheld");
      if (!own.contains(name)) return super.loadClass(name, resolve);
      Class<?> known = findLoadedClass(name);
      return known != null ? known : define(name, name);
    }
  }

  interface Attempt { Object run() throws Exception; }

  static Throwable failure(Attempt attempt) {
    try {
      return new Error("no failure: " + attempt.run());
    } catch (InvocationTargetException e) {
      return e.getCause();
    } catch (Exception | LinkageError e) {
      return e;
    }
  }

  public static class Hoard implements Supplier<String> {
    static final byte[] ballast = new byte[4 << 20];
    static final Supplier<String> inner = () -> "kept " + ballast.length;
    public String get() { return inner.get(); }
  }

  static String ask(Supplier<String> supplier) { return supplier.get(); }

  @SuppressWarnings("unchecked")
  static Supplier<String> newHoard() throws Exception {
    Supplier<String> hoard =
        (Supplier<String>) new Own(null, "Loaders$Hoard").loadClass("Loaders$Hoard").getConstructor().newInstance();
    for (int i = 0; i < 100; i++) ask(hoard);
    return hoard;
  }

  // The heap holds few of them at once. An instance is enough to keep its class, with what that holds.
  static void unload() throws Exception {
    Supplier<String> kept = newHoard();
    for (int i = 0; i < 30; i++) newHoard();
    var last = new java.lang.ref.WeakReference<>(newHoard().getClass().getClassLoader());
    for (int i = 0; i < 99 && last.get() != null; i++) System.gc();
    System.out.println(last.get() + " " + ask(kept));
  }

  public static void main(String[] args) throws Exception {
    String plugin = "Loaders$Plugin", token = "Loaders$Token";
    Own first = new Own("first", plugin, token), second = new Own(null, plugin, "not " + token);
    System.out.println(new Own("catching", plugin).loadClass(plugin).getMethod("caught").invoke(null));
    Class<?> a = Class.forName(plugin, true, first), b = second.loadClass(plugin);
    System.out.println(
        (a == b) + " " + (a.getClassLoader() == first) + " " + (a.getModule() == first.getUnnamedModule()));
    System.out.println((a.getProtectionDomain().getClassLoader() == first) + " "
        + (Class.forName("[[L" + plugin + ";", false, second) == b.arrayType().arrayType()));

    IntSupplier[] plugins = {
        (IntSupplier) a.getConstructor().newInstance(), (IntSupplier) b.getConstructor().newInstance()};
    long sum = 0;
    for (int i = 0; i < 30_000; i++) sum += plugins[i % 3 / 2].getAsInt();
    Method supply = a.getMethod("getAsInt");
    for (int i = 0; i < 40; i++) sum += (Integer) supply.invoke(plugins[0]);
    System.out.println(sum);

    Object foreign = a.getMethod("token").invoke(null);
    System.out.println((foreign instanceof Token) + " " + failure(() -> (Token) foreign).getClass());
    give();
    System.out.println(failure(() -> a.getMethod("takeToken").invoke(null)).getClass());
    System.out.println(failure(() -> a.getMethod("peek").invoke(null)).getClass());
    System.out.println(failure(() -> a.getMethod("fail").invoke(null)).getStackTrace()[0]);
    System.out.println(failure(() -> first.define(plugin, plugin)).getClass());
    System.out.println(failure(() -> first.define("Other", token)).getClass());
    Throwable missing = failure(() -> b.getMethod("token").invoke(null));
    System.out.println(missing + " " + missing.getCause());

    IntSupplier proxy = (IntSupplier) Proxy.newProxyInstance(first, new Class<?>[] {IntSupplier.class}, (p, m, x) -> 7);
    System.out.println(proxy.getAsInt() + " " + (proxy.getClass().getClassLoader() == first));
    URL[] path = {Loaders.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader apart = new URLClassLoader(path, null)) {
      System.out.println(((IntSupplier) apart.loadClass(plugin).getConstructor().newInstance()).getAsInt());
    }
    unload();
  }
}
