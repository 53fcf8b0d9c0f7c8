// A helper casts what it is given only when told to. Inlined into a caller that passes a fresh object of another class,
// it holds loads that can never run, and that must not change how the object is kept.
public class DoomedCasts {
  record Wide(long bits) {}
  record Real(float value) {}
  record Link(Link next, String name) {}

  static final class Small {
    int a = 5, b = 6;
    short c = 7;
    byte d = 8;
  }

  static final class Holder {
    final Object held;
    Holder(Object held) { this.held = held; }
  }

  static final int SMALL = 0, WIDE = 1, REAL = 2, LINK = 3, LONGS = 4;
  static int hidden; // always 0, which the compiler cannot know
  static int surprises;

  // Small's fields lie across the halves of Wide's. The rare branch makes the VM build the object from its parts.
  static long overlapping(Holder holder, int kind, int i) {
    if (i == 29_000) surprises++;
    if (kind == SMALL) {
      Small small = (Small) holder.held;
      return small.a + small.b + small.c + small.d;
    }
    return kind == WIDE ? ((Wide) holder.held).bits() : ((long[]) holder.held)[0];
  }

  // An int and a float share an offset.
  static int mixed(Holder holder, int kind) {
    return kind == SMALL ? ((Small) holder.held).a % 3 : (int) (((Real) holder.held).value() * 2);
  }

  // A reference and a long share an offset, and the loads through the reference are the same on every iteration.
  static int followed(Holder holder, int[] kinds) {
    int sum = 0;
    for (int kind : kinds)
      if (kind == LINK) sum += ((Link) holder.held).next().name().length();
    return sum;
  }

  // Here the failure is real, and the handler needs the object whole.
  static long caught(Holder holder, int kind) {
    try {
      return kind == SMALL ? ((Small) holder.held).c : 1;
    } catch (ClassCastException e) {
      return ((Wide) holder.held).bits();
    }
  }

  static long freshWide(int i) { return overlapping(new Holder(new Wide(-1L - i)), WIDE + hidden, i); }
  static long freshArray(int i) { return overlapping(new Holder(new long[] {-i}), LONGS + hidden, i); }
  static int freshReal(int i) { return mixed(new Holder(new Real(i + 0.5f)), REAL + hidden); }
  static int freshNumber(int i, int[] kinds) { return followed(new Holder(new Wide(24 + i)), kinds); }
  static int freshNull(int[] kinds) { return followed(new Holder(null), kinds); }
  static long failsLate(int i) { return caught(new Holder(new Wide(-i)), i > 29_900 ? SMALL : WIDE + hidden); }

  public static void main(String[] args) {
    Holder small = new Holder(new Small()), link = new Holder(new Link(new Link(null, "inner"), "outer"));
    int[] links = new int[12], others = new int[12];
    java.util.Arrays.fill(links, LINK);
    long[] sums = new long[4];
    for (int i = 0; i < 30_000; i++) {
      sums[0] += overlapping(small, SMALL, 0) + freshWide(i) + freshArray(i - 1);
      sums[1] += mixed(small, SMALL) + freshReal(i);
      sums[2] += followed(link, links) + freshNumber(i, others) + freshNull(others);
      sums[3] += caught(small, SMALL) + failsLate(i);
    }
    System.out.println(java.util.Arrays.toString(sums) + " " + surprises);
  }
}
