import java.util.*;

// Collections: hash and tree maps, lists and a deque, with boxed keys and a key class.
public class Maps extends Benchmark {
  static final class Cell {
    final int row;
    final int column;

    Cell(int row, int column) {
      this.row = row;
      this.column = column;
    }

    @Override public int hashCode() { return row * 131 + column; }
    @Override public boolean equals(Object o) { return o instanceof Cell c && c.row == row && c.column == column; }
  }

  long round() {
    Map<Cell, List<Integer>> visits = new HashMap<>();
    Map<Integer, Integer> counts = new HashMap<>();
    TreeMap<Integer, Integer> latest = new TreeMap<>();
    Deque<Integer> window = new ArrayDeque<>();
    long sum = 0;
    for (int i = 0; i < 2500; i++) {
      int key = random(1500);
      visits.computeIfAbsent(new Cell(key % 25, key / 50), cell -> new ArrayList<>()).add(i);
      counts.put(key, counts.getOrDefault(key, 0) + 1);
      latest.put(key, i);
      window.addLast(key);
      if (window.size() > 200) latest.remove(window.removeFirst());
      Integer above = latest.higherKey(key);
      if (above != null) sum += above;
    }
    for (Map.Entry<Cell, List<Integer>> entry : visits.entrySet()) {
      for (int time : entry.getValue()) sum += time ^ entry.getKey().row;
    }
    for (int count : counts.values()) sum += count * count;
    return sum;
  }

  long run() {
    long sum = 0;
    for (int i = scaled(50); i > 0; i--) sum += round();
    return sum;
  }

  public static void main(String[] args) throws Exception { new Maps().measure(args); }
}
