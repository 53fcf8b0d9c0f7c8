// Comparing, hashing, filling and copying arrays of each kind, and the other intrinsics that have edges of their own.
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.Array;
import java.nio.*;
import java.util.*;

public class ArrayRoutines {
  static long hash;

  static void mix(long value) {
    hash = hash * 31 + value;
  }

  static void compare(Random random, int length) {
    ByteBuffer bytes = ByteBuffer.allocate(8 * length);
    random.nextBytes(bytes.array());
    byte[] b = Arrays.copyOf(bytes.array(), length);
    char[] c = new char[length];
    short[] s = new short[length];
    int[] i = new int[length];
    long[] l = new long[length];
    boolean[] z = new boolean[length];
    bytes.asCharBuffer().get(c);
    bytes.asShortBuffer().get(s);
    bytes.asIntBuffer().get(i);
    bytes.asLongBuffer().get(l);
    mix(Arrays.hashCode(b) + 3 * Arrays.hashCode(c) + 5 * Arrays.hashCode(s) + 7 * Arrays.hashCode(i));
    var b2 = Arrays.copyOf(b, length + length % 2);
    var c2 = c.clone();
    var s2 = s.clone();
    var i2 = i.clone();
    var l2 = l.clone();
    var z2 = z.clone();
    for (int at = length; at >= 0; at -= 1 + (length - at) / 2) {
      if (at < length) {
        b2[at] ^= 0x80;
        c2[at] ^= 0x8000;
        s2[at]++;
        i2[at] ^= 1 << at;
        l2[at] ^= 1L << 63 - at;
        z2[at] = true;
      }
      mix(Arrays.mismatch(b, b2) + Arrays.compare(c, c2) + Arrays.mismatch(s, s2) + (Arrays.equals(b, b2) ? 9 : 0));
      mix(Arrays.mismatch(i, i2) + 200 * Arrays.mismatch(l, l2) + 40000 * Arrays.mismatch(z, z2));
      mix(Arrays.mismatch(b, at / 2, length, b2, at / 2, length));
    }
  }

  static void fillAndCopy(int length) {
    short[] shorts = new short[length + 9];
    long[] longs = new long[length + 9];
    byte[] bytes = new byte[length + 9];
    CharSequence[] texts = new CharSequence[length + 9];
    Arrays.fill(shorts, length % 7, length % 7 + length, (short) -length);
    Arrays.fill(longs, length % 5, length % 5 + length, ~length);
    Arrays.fill(texts, 1, length + 1, Integer.toString(length));
    Arrays.fill(texts, length / 2, length / 2 + length % 10, null);
    boolean[] flags = new boolean[length];
    float[] floats = new float[length % 19];
    Arrays.fill(flags, length % 2 == 0);
    Arrays.fill(floats, -length);
    Arrays.fill(bytes, 1, length + 1, (byte) -length);
    mix(Arrays.hashCode(flags) + Arrays.hashCode(floats) + Arrays.hashCode(bytes));
    try {
      Arrays.fill(floats, length % 4 - 1, length % 11 - 1, 0.1f);
      mix(Arrays.hashCode(floats));
    } catch (RuntimeException e) {
      mix(e.getMessage().hashCode());
    }
    for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) i;
    for (Object array : new Object[] {shorts, longs, bytes, texts}) {
      System.arraycopy(array, 0, array, 3, length);
      System.arraycopy(array, 9, array, 2, length);
    }
    Object[] sources = {bytes, longs, null, "text"};
    int[] places = {0, 8, 9, -1, Integer.MAX_VALUE};
    try {
      System.arraycopy(sources[length % 11 % 4], places[length % 5], sources[length % 3 / 2], places[length % 7 % 5],
          length % 13 - 1);
    } catch (RuntimeException e) {
      mix(String.valueOf(e.getMessage()).hashCode());
    }
    mix(Arrays.hashCode(shorts) + Arrays.hashCode(longs) + Arrays.hashCode(bytes) + Arrays.hashCode(texts));
    Object[] part = Arrays.copyOfRange(texts, length, 2 * length, Object[].class);
    mix(Arrays.hashCode(Arrays.copyOf(part, length % 9)) + Arrays.hashCode(Arrays.copyOf(texts.clone(), length + 11)));
    mix(Arrays.copyOf(new String[] {"a", "b"}, length % 4).getClass().getName().length());
    mix(Arrays.copyOf(part, 1, CharSequence[].class).getClass().getName().length());
    mix(Arrays.hashCode(part) + part.getClass().getName().length());
  }

  static void extremes() {
    double[] values = {0.0, -0.0, 1, -1, Double.NEGATIVE_INFINITY, Double.NaN, Double.longBitsToDouble(-1)};
    for (double a : values) {
      for (double b : values) {
        mix(Double.doubleToRawLongBits(Math.min(a, b)) >> 20);
        mix(Double.doubleToRawLongBits(Math.max(a, b)) >> 20);
        mix(Float.floatToRawIntBits(Math.min((float) a, (float) b)));
        mix(Float.floatToRawIntBits(Math.max((float) a, (float) b)));
      }
    }
  }

  static class Small implements Cloneable {
    int number = (int) hash;
    String text = "kept";

    Small copy() throws CloneNotSupportedException {
      return (Small) super.clone();
    }
  }

  static final class Large extends Small {
    long a = hash, b = ~hash, c = -hash;
    byte last = 5;
  }

  static void cloneObjects() throws CloneNotSupportedException {
    Small original = new Small(), small = original.copy();
    Large large = (Large) new Large().copy();
    original.number++;
    mix(small.number + small.text.length() + large.number + large.a + 3 * large.b + 5 * large.c + large.last);
    try {
      new ArrayRoutines().clone();
    } catch (CloneNotSupportedException e) {
      mix(e.getMessage().length());
    }
  }

  static void matrices(int columns) {
    try {
      long[][] numbers = new long[3][columns];
      String[][][] open = new String[2][columns][];
      if (columns > 0) numbers[1][columns - 1] = columns;
      mix(Arrays.deepHashCode(numbers) + Arrays.deepHashCode(open) + open[1].getClass().getName().length());
    } catch (NegativeArraySizeException e) {
      mix(e.getMessage().hashCode());
    }
  }

  static void unaligned(ByteBuffer buffer) {
    for (int at = 0; at < 9; at++) {
      buffer.order(at % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
      long before = buffer.getLong(at);
      buffer.putLong(at, hash).putInt(at + 3, -at).putShort(at + 5, (short) hash).putChar(at + 1, '\ufedc');
      mix(before + buffer.getLong(at) + buffer.getInt(at + 1) + buffer.getShort(at + 1) + buffer.getChar(at));
    }
  }

  static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  // Each store changes what the others have written, and what the array shows.
  static void overlapping(byte[] array, ByteBuffer buffer) {
    for (int i = 0; i < 3000; i++) {
      int before = array[5];
      buffer.putInt(4, i).putShort(5, (short) ~i).putInt(4, i);
      int between = array[5];
      INTS.set(array, 2, before + between + i);
      mix(before + 3 * between + 5 * array[5] + buffer.getInt(3));
    }
  }

  static final Class<?>[] TYPES = {Object.class, Small.class, Large.class, Cloneable.class, int.class, byte.class,
      long[].class, Object[].class, Small[].class, List.class, Collection.class, ArrayList.class, Number.class};

  // The arguments that throw come only once the code is hot.
  static void reflect(int round) {
    boolean isLate = round > 300 && round % 7 == 0;
    Class<?> type = TYPES[round % TYPES.length], other = TYPES[round / TYPES.length % TYPES.length];
    try {
      Object array = Array.newInstance(isLate && round % 2 == 0 ? void.class : other, round % 9 - (isLate ? 2 : 0));
      mix(array.getClass().getName().hashCode() + Array.getLength(isLate && round % 3 == 0 ? type : array));
      mix((type.isInstance(array) ? 1 : 0) + (type.isInstance(round % 2 == 0 ? new Large() : null) ? 2 : 0));
      mix(type.getModifiers() + String.valueOf(type.getSuperclass()).hashCode());
      if (array instanceof Object[] elements) {
        int from = round % 4 - (isLate ? 1 : 0);
        if (from <= elements.length || isLate) mix(Arrays.copyOfRange(elements, from, from + round % 7).length);
        mix(Arrays.copyOf(elements, round % 6).getClass() == array.getClass() ? 1 : 0);
      }
      mix(type.isAssignableFrom(isLate ? null : other) ? 1 : 0);
    } catch (RuntimeException e) {
      mix(e.getClass().getName().hashCode());
    }
  }

  // Objects of many sizes, so that their hashes lie close together and far apart.
  static void identities() {
    Object[] objects = new Object[600];
    int[] hashes = new int[objects.length];
    for (int i = 0; i < objects.length; i++)
      objects[i] = i % 50 == 0 ? null : i % 5 < 2 ? new Object() : new int[i % 41];
    for (int i = 0; i < objects.length; i++) hashes[i * 7 % 600] = System.identityHashCode(objects[i * 7 % 600]);
    int kept = 0, zeros = 0;
    for (int i = 0; i < objects.length; i++) {
      kept += hashes[i] == (objects[i] != null ? objects[i].hashCode() : System.identityHashCode(null)) ? 1 : 0;
      zeros += hashes[i] == 0 ? 1 : 0;
    }
    System.out.println(kept + " " + zeros + " " + (Arrays.stream(hashes).distinct().count() > 580));
  }

  static void fails(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException e) {
      System.out.println(e);
    }
  }

  public static void main(String[] args) throws Exception {
    Random random = new Random(1);
    for (int length = 0; length < 140; length += length < 42 ? 1 : 11) {
      compare(random, length);
      fillAndCopy(length);
      cloneObjects();
      matrices(length % 6 - 1);
    }
    System.out.println(hash + " " + Arrays.hashCode((byte[]) null) + " " + Arrays.equals(new int[0], null));
    extremes();
    for (int round = 0; round < 600; round++) reflect(round);
    identities();
    System.out.println(hash);
    for (int round = 0; round < 5; round++) {
      byte[] shared = new byte[8];
      overlapping(shared, ByteBuffer.wrap(shared));
      unaligned(ByteBuffer.allocate(16));
      unaligned(ByteBuffer.allocateDirect(16));
      for (Class<?> type : new Class<?>[] {int.class, void.class, int[].class, List.class, List[].class, Long.class})
        mix((type.isArray() ? 1 : 0) + (type.isInterface() ? 2 : 0) + (type.isPrimitive() ? 4 : 0));
      for (Object value : new Object[] {null, "", 1L, args, new Large(), new Small()}) {
        mix((Object.class.isInstance(value) ? 1 : 0) + (Small.class.isInstance(value) ? 2 : 0));
        mix((Large.class.isInstance(value) ? 1 : 0) + (long.class.isInstance(value) ? 2 : 0));
        mix((Comparable.class.isInstance(value) ? 1 : 0) + (Object[].class.isInstance(value) ? 2 : 0));
      }
      mix(List.class.isInterface() && !List.class.isArray() && int.class.isPrimitive() ? 1 : 0);
      for (var reference : List.of(new WeakReference<Object>(args), new PhantomReference<Object>(args, null)))
        mix((reference.refersTo(args) ? 1 : 0) + (reference.refersTo(null) ? 2 : 0));
    }
    System.out.println(hash);
    Arrays.fill(new Integer[0], (Object) "nothing is stored");
    fails(() -> Arrays.fill(new Integer[1], (Object) "text"));
    fails(() -> Arrays.fill(new String[2], 1, 3, null));
    fails(() -> Arrays.copyOfRange(new String[2], 2, 1));
    fails(() -> Arrays.copyOfRange(new String[2], 3, 4));
    fails(() -> Arrays.copyOfRange(new String[2], -1, 1));
    fails(() -> Arrays.copyOf(new Object[] {1, null, 2, 3L, "text"}, 5, Number[].class));
    fails(() -> Arrays.copyOfRange(new Object[] {1}, 0, 1, String[].class));
  }
}
