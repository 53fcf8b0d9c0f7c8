/**
 * One planted case of each finding, on the line whose comment names it. With the argument "healthy" the same methods
 * get harmless input. It waits for stdin to close, so that it can be read while it lives.
 *
 * <p>The test writes out each statement that follows "times N": 50 keep a method from being inlined, and 1100 from
 * being compiled by HotSpot. A case with a tag in brackets arises only on some VMs, or under a flag of its own.
 */
public class Planted {
  interface Shape { int area(); }
  interface Named {}
  static final class Square implements Shape, Named { int side = 2; public int area() { return side * side; } }
  static final class Circle implements Shape, Named { int r = 3; public int area() { return 3 * r * r; } }
  static final class Oblong implements Shape, Named { int width = 4; public int area() { return 2 * width; } }
  static final class Sliver implements Shape, Named { int length = 5; public int area() { return length / 2; } }

  static final int ROUNDS = 30_000;
  static final Shape[] SHAPES = {new Square(), new Circle(), new Oblong(), new Sliver()};
  static boolean healthy;
  static int sink, seed = 1;

  static int measure(Shape shape) {
    return shape.area(); // megamorphic_call
  }

  static int doubled(Shape shape) {
    return 2 * shape.area(); // megamorphic_call polluted_helper
  }
  static int squares() { return doubled(SHAPES[0]); }
  static int circles() { return doubled(pick(1)); }
  static int oblongs() { return doubled(pick(2)); }

  static int isShape(Object value) {
    if (value instanceof Shape) return 1; // failing_type_check
    return 0;
  }

  static Named named(Object value) {
    return (Named) value; // polymorphic_type_check
  }

  static int coin(int bits) {
    if ((bits & 0x10000) == 0) return 3; // unpredictable_branch
    return 5;
  }

  static int phased(int phase, int x) {
    if (phase == 1) x += 3; // repeated_deopt
    if (phase == 2) x ^= 5;
    if (phase == 3) x *= 7;
    if (phase == 4) x -= 9;
    /* times 50 */ x = x * 31 + 7;
    return x;
  }

  // The test lowers PerMethodTrapLimit to 6.
  static int limited(int phase, int x) {
    if (phase == 1) x += 1; // repeated_deopt trap_limit
    if (phase == 2) x += 2;
    if (phase == 3) x += 3;
    if (phase == 4) x += 4;
    if (phase == 5) x += 5;
    if (phase == 6) x += 6;
    /* times 50 */ x = x * 31 + 7;
    return x;
  }

  // Half-way to the cut-off a JIT stops repeating a kind of guess, so this takes two kinds, and a cut-off of 1.
  static int churned(int phase, Shape shape, int x) {
    x += phase == 1 ? 1 : shape.area(); // [cutoff] recompilation_cutoff
    /* times 50 */ x = x * 31 + 7;
    return x;
  }

  static int huge(int x) {
    /* times 1100 */ x = x * 31 + 7; // [huge] stuck_below_tier4
    return x;
  }

  static Shape pick(int index) { return SHAPES[healthy ? 0 : index]; }

  static void round(int n) {
    // Two classes take the rows, and then a third has nearly all of the calls.
    sink += measure(pick(n < 400 ? n & 1 : 2));
    sink += squares() + circles() + oblongs();
    sink += isShape(healthy || n % 10 == 0 ? SHAPES[0] : "text");
    named(pick(n & 3));
    seed = seed * 1103515245 + 12345;
    sink += coin(healthy ? 0 : seed);
    if (!healthy || n < 10) sink += huge(n);
  }

  static void phases(int phase) {
    for (int n = 0; n < ROUNDS; n++) { // [no OSR] stuck_below_tier4
      // One odd call is enough to trap, and leaves the branch lopsided.
      int now = healthy ? 0 : phase * (1 - Integer.signum(n));
      sink += phased(now, n) + limited(now, n) + churned(now, pick(phase == 2 ? 1 : 0), n);
    }
  }

  public static void main(String[] args) throws Exception {
    healthy = args.length > 0 && args[0].equals("healthy");
    for (int n = 0; n < ROUNDS; n++) round(n);
    for (int phase = 0; phase <= 7; phase++) phases(phase);
    System.out.println("ready");
    System.in.read();
  }
}
