// Objects of every size die between survivors, so that the collector reuses small gaps and large ones, many times over.
// Options: -Xmx16m
public class Survivors {
  static final class Cell {
    long[] data;
    Cell friend;
    int stamp;
  }

  public static void main(String[] args) {
    Cell[] cells = new Cell[509];
    long seed = 1, sum = 0;
    for (int round = 1; round <= 30000; round++) {
      seed = seed * 6364136223846793005L + 1442695040888963407L;
      Cell cell = new Cell();
      cell.stamp = round;
      cell.data = new long[1 + (int) (seed >>> 40) % (1 << (1 + round % 13))];
      // Reused memory must read as zero.
      sum += cell.data[0] + cell.data[cell.data.length / 2] + cell.data[cell.data.length - 1];
      cell.data[0] = cell.data[cell.data.length / 2] = cell.data[cell.data.length - 1] = round;
      int slot = (int) (seed >>> 33) % cells.length;
      Cell old = cells[slot];
      if (old != null) {
        sum += old.stamp - old.data[old.data.length - 1] + old.data.length;
        if (old.friend != null) sum += old.friend.stamp - old.friend.data[0];
        old.friend = null;
      }
      cell.friend = old;
      cells[slot] = cell;
    }
    System.out.println(sum);
  }
}
