// The first null reaches each method when it is hot, and its null check is a load or store that faults. What was
// counted before that point must stay counted, and what comes after it must not be.
public class LateNulls {
  record Point(int x, Point next) {}

  static final class Cell {
    int value = 1;
    int twice() { return 2 * value; }
  }

  static int tested(Cell cell) { return cell == null ? -1 : cell.value; }
  static int accessor(Point point) { return point.x(); }
  static int secondInChain(Point point) { return point.x() + point.next().x(); }
  static int afterCalls(Cell first, Cell second) { return first.twice() + first.twice() + second.twice(); }
  static int length(int[] array) { return tested(new Cell()) + array.length; }

  static int stored(Cell first, Cell second) {
    second.value = first.twice() & 1 | 1;
    return first.twice();
  }

  static int inLoop(Cell[] cells) {
    int sum = 0;
    for (Cell cell : cells) sum += cell.twice();
    return sum;
  }

  static int attempt(int which, boolean broken) {
    Cell cell = new Cell(), maybe = broken ? null : cell;
    Point point = new Point(3, broken ? null : new Point(4, null));
    try {
      return switch (which) {
        case 0 -> tested(maybe);
        case 1 -> accessor(point.next());
        case 2 -> secondInChain(point);
        case 3 -> afterCalls(cell, maybe);
        case 4 -> length(broken ? null : new int[2]);
        case 5 -> stored(cell, maybe);
        default -> inLoop(new Cell[] {cell, cell, cell, cell, cell, maybe, cell});
      };
    } catch (NullPointerException e) {
      return -100;
    }
  }

  public static void main(String[] args) {
    for (int which = 0; which < 7; which++) {
      long sum = 0;
      for (int i = 0; i < 12_000; i++) sum += attempt(which, i > 8_000 && i % 1_000 == 0);
      System.out.println(sum);
    }
  }
}
