// Method handles, call sites, hidden classes and dynamic constants, each often enough to be compiled.
import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.io.*;
import java.lang.invoke.*;
import java.util.*;
import java.util.function.*;
import org.objectweb.asm.*;

public class Handles {
  interface Shape {
    int sides();
    default String name() { return sides() + " sides"; }
  }

  static class Triangle implements Shape {
    int size = 1;
    public int sides() { return 3; }
  }

  static class Square extends Triangle {
    public int sides() { return 4; }
  }

  record Pair(int left, String right) implements Serializable {}

  interface Work { Object run(int n) throws Throwable; }

  static long total;
  static int bootstraps;
  static final Lookup LOOKUP = lookup();
  static final MethodHandle SUM = find("sum"), FAIL = find("fail"), IS_EVEN = find("isEven"), WIDE = find("wide");
  static final MethodHandle SIDES, SUPER_SIDES, NAME, SIZE, SET_TOTAL, NEW_PAIR;
  static final MethodHandle GUARDED =
      guardWithTest(IS_EVEN, insertArguments(SUM, 1, 7), catchException(FAIL, ArithmeticException.class,
          dropArguments(constant(int.class, -1), 0, ArithmeticException.class)));
  static final MutableCallSite SITE = new MutableCallSite(constant(int.class, 1));
  static final SwitchPoint SWITCH = new SwitchPoint();
  static final MethodHandle CURRENT = SITE.dynamicInvoker();
  static final MethodHandle SWITCHED = SWITCH.guardWithTest(constant(int.class, 10), constant(int.class, 20));

  static {
    try {
      SIDES = LOOKUP.findVirtual(Triangle.class, "sides", methodType(int.class));
      SUPER_SIDES = privateLookupIn(Square.class, LOOKUP)
                        .findSpecial(Triangle.class, "sides", methodType(int.class), Square.class);
      NAME = LOOKUP.findVirtual(Shape.class, "name", methodType(String.class));
      SIZE = LOOKUP.findGetter(Triangle.class, "size", int.class);
      SET_TOTAL = LOOKUP.findStaticSetter(Handles.class, "total", long.class);
      NEW_PAIR = LOOKUP.findConstructor(Pair.class, methodType(void.class, int.class, String.class));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static int sum(int a, int b) { return a + b; }
  static boolean isEven(int n) { return n % 2 == 0; }
  static int fail(int n) { return 100 / (n % 5); }
  static double wide(long a, float b, int c, int d, int e, int f, byte g, char h, double i, Object j) {
    return a + b + c + d + e + f + g + h + i + j.hashCode();
  }

  static MethodHandle find(String name) {
    try {
      // No early exit, since the order of the methods differs between VMs.
      MethodHandle found = null;
      for (var method : Handles.class.getDeclaredMethods())
        if (method.getName().equals(name)) found = LOOKUP.unreflect(method);
      return found;
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  static void show(String title, Work work) {
    int digest = 0;
    Object last = null;
    for (int n = 0; n < 300; n++) {
      try {
        last = work.run(n);
      } catch (Throwable e) {
        last = e.getClass().getName();
      }
      digest = 31 * digest + String.valueOf(last).hashCode();
    }
    System.out.println(title + ": " + last + " " + digest);
  }

  public static CallSite link(Lookup lookup, String name, MethodType type, Object... constants) {
    if (name.equals("broken")) throw new IllegalStateException();
    return new ConstantCallSite(constant(String.class, ++bootstraps + Arrays.toString(constants)));
  }

  public static Object compute(Lookup lookup, String name, Class<?> type) {
    return type == double.class ? (Object) 2.5 : type == byte.class ? (Object) (byte) -3 : null;
  }

  // A Supplier with two call sites that share an entry of the pool, and with constants of each sort.
  static byte[] generate(String site) {
    String lookup = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
    Handle compute = new Handle(
        Opcodes.H_INVOKESTATIC, "Handles", "compute", lookup + "Ljava/lang/Class;)Ljava/lang/Object;", false);
    Handle link = new Handle(Opcodes.H_INVOKESTATIC, "Handles", "link",
        lookup + "Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;", false);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, "Handles$$Made", null, "java/lang/Object", null);
    MethodVisitor code = writer.visitMethod(Opcodes.ACC_STATIC, "get", "()Ljava/lang/Object;", null, null);
    for (int i = 0; i < 2; i++)
      code.visitInvokeDynamicInsn(
          site, "()Ljava/lang/String;", link, 5L, Type.getType("(I)V"), new ConstantDynamic("b", "B", compute));
    code.visitLdcInsn(new ConstantDynamic("d", "D", compute));
    code.visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/Double", "valueOf", "(D)Ljava/lang/Double;", false);
    code.visitLdcInsn(new ConstantDynamic("none", "Ljava/lang/String;", compute));
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, "java/lang/String", "valueOf", "(Ljava/lang/Object;)Ljava/lang/String;", false);
    code.visitLdcInsn(new Handle(Opcodes.H_GETSTATIC, "Handles", "total", "J", false));
    code.visitMethodInsn(Opcodes.INVOKESTATIC, "java/util/List", "of",
        "("
            + "Ljava/lang/Object;".repeat(5) + ")Ljava/util/List;",
        true);
    code.visitInsn(Opcodes.ARETURN);
    code.visitMaxs(0, 0);
    return writer.toByteArray();
  }

  public static void main(String[] args) throws Throwable {
    Triangle[] shapes = {new Triangle(), new Square(), null};
    MethodHandle[] varying = {SIDES, SIZE, filterReturnValue(SIDES, GUARDED)};
    show("exact", n -> (int) SUM.invokeExact(n, 2) + (int) GUARDED.invokeExact(n));
    show("converted", n -> SUM.invoke((short) n, n % 50 == 49 ? "text" : (Object) n));
    show("wrong type", n -> (long) SUM.invokeExact(n, 2));
    show("wide", n -> (double) WIDE.invokeExact(1L << n, n / 3f, 1, 2, 3, n, (byte) n, 'x', 0.5, (Object) "j"));
    show("virtual", n -> (int) SIDES.invokeExact(shapes[n < 200 ? 0 : n % 3]) + (String) NAME.invoke(shapes[n % 2]));
    show("special", n -> (int) SUPER_SIDES.invokeExact((Square) shapes[1 + n / 299]));
    show("not constant", n -> (int) varying[n % 3].invokeExact(shapes[n % 2]));
    show("late cast", n -> (int) SIZE.invoke(n < 250 ? (Object) shapes[0] : "text"));
    show("fields", n -> { SET_TOTAL.invokeExact(total + n); return total; });
    show("constructor", n -> NEW_PAIR.invokeWithArguments(n, "right"));
    show("loop", n -> countedLoop(constant(int.class, 9), null, SUM).invoke());
    show("mutable", n -> {
      if (n % 100 == 99) SITE.setTarget(constant(int.class, n));
      if (n == 250) SwitchPoint.invalidateAll(new SwitchPoint[] {SWITCH});
      return (int) CURRENT.invokeExact() + (int) SWITCHED.invokeExact();
    });
    show("missing", n -> n % 2 == 0 ? LOOKUP.findStatic(String.class, "length", methodType(int.class))
                                    : LOOKUP.findGetter(String.class, "value", byte[].class));

    for (String site : List.of("sound", "broken")) {
      Lookup hidden = LOOKUP.defineHiddenClass(generate(site), true, Lookup.ClassOption.NESTMATE);
      Class<?> made = hidden.lookupClass();
      System.out.println(
          made.isHidden() + " " + made.getNestHost() + " " + made.getName().startsWith("Handles$$Made/0x"));
      MethodHandle get = hidden.findStatic(made, "get", methodType(Object.class));
      show(site, n -> get.invoke());
    }
    System.out.println(LOOKUP.defineClass(generate("named")) == Class.forName("Handles$$Made"));

    MethodHandle forName = LOOKUP.findStatic(Class.class, "forName", methodType(Class.class, String.class));
    System.out.println(forName.invoke("Handles$Pair") + " " + LOOKUP.revealDirect(SIDES));
    IntBinaryOperator spun =
        (IntBinaryOperator) LambdaMetafactory
            .metafactory(LOOKUP, "applyAsInt", methodType(IntBinaryOperator.class), SUM.type(), SUM, SUM.type())
            .getTarget()
            .invoke();
    System.out.println(spun.applyAsInt(2, 3));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new ObjectOutputStream(bytes).writeObject(new Pair(1, "two"));
    System.out.println(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
    try {
      FAIL.invoke(5);
    } catch (ArithmeticException e) {
      System.out.println(Arrays.toString(e.getStackTrace()));
    }
  }
}
