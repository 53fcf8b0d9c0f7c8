// Loads, stores and creation of arrays of each element type, with the narrowing that stores imply.
public class ArrayAccess {
  static long fill(int n) {
    boolean[] flags = new boolean[n];
    byte[] bytes = new byte[n];
    char[] chars = new char[n];
    short[] shorts = new short[n];
    int[] ints = new int[n];
    long[] longs = new long[n];
    float[] floats = new float[n];
    double[] doubles = new double[n];
    String[] strings = new String[n];
    for (int i = 1; i < n; i++) {
      flags[i] = !flags[i - 1];
      bytes[i] = (byte) (i * 37);
      chars[i] -= i * 1001;
      shorts[i] += i * 3001;
      ints[i] = ints[i - 1] * 31 + i;
      longs[i] = longs[i - 1] * 1000003 + ints[i];
      floats[i] = i / 4f;
      doubles[i] = doubles[i - 1] + floats[i];
      if (i % 3 == 0) strings[i] = "x";
    }
    long sum = 0;
    for (int i = n - 1; i >= 0; i--) {
      sum = sum * 3 + (flags[i] ? 1 : 0) + bytes[i] + (bytes[i] & 255) + chars[i] + shorts[i] + ints[i] + longs[i];
      sum += (long) (floats[i] * 4) + (long) doubles[i] + (strings[i] == null ? 0 : 9);
    }
    return sum;
  }

  static int aliased(int[] a, int[] b, int i, int j) {
    int before = a[i];
    b[j] = before + 1;
    return a[i] - before;
  }

  public static void main(String[] args) {
    for (int n : new int[] {0, 1, 2, 7, 8, 9, 100, 70000}) System.out.println(fill(n));
    int[][][] cube = new int[3][4][5];
    cube[2][3][4] = 9;
    System.out.println(cube.length * 100 + cube[1].length * 10 + cube[2][3].length + cube[2][3][4] + cube[1][3][4]);
    long[][][] partial = new long[2][3][];
    System.out.println(partial[1][2] == null);
    System.out.println(new Object[0][5].length + new double[2][0][7][1].length);
    int[] original = {1, 2, 3};
    int[] copy = original.clone();
    copy[0] = 5;
    System.out.println(original[0] * 10 + copy[0] + copy[2]);
    int changes = 0;
    for (int i = 0; i < 20000; i++) changes += aliased(original, i % 2 == 0 ? original : copy, i % 3, i % 5 % 3);
    System.out.println(changes);
  }
}
