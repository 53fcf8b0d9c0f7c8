// Trees or a map, about 500 MB on HotSpot, whose parts are replaced at random. Usage: LargeHeap trees|map
// It prints a checksum, and on standard error the time of the churn.
import java.util.*;

public class LargeHeap {
  record Node(Node left, Node right) {
    static Node of(int depth) { return depth == 0 ? new Node(null, null) : new Node(of(depth - 1), of(depth - 1)); }
    int size() { return left == null ? 1 : 1 + left.size() + right.size(); }
  }

  static long seed = 1, start;

  static int random(int bound) {
    seed = seed * 6364136223846793005L + 1442695040888963407L;
    return (int) ((seed >>> 32) * bound >>> 32);
  }

  // One tree in eight takes the place of an old one.
  static long trees() {
    Node[] forest = new Node[10_000];
    Arrays.setAll(forest, i -> Node.of(10));
    start = System.nanoTime();
    long sum = 0;
    for (int i = 0; i < 160_000; i++) {
      Node tree = Node.of(10);
      sum += tree.size();
      if (i % 8 == 0) forest[random(forest.length)] = tree;
    }
    return sum + forest[0].size();
  }

  static long map() {
    int size = 3_000_000;
    Map<Integer, long[]> map = new HashMap<>();
    for (int i = 0; i < size; i++) map.put(i, new long[12]);
    start = System.nanoTime();
    long sum = 0;
    for (int i = 0; i < 12_000_000; i++) {
      int key = random(size);
      long[] value = map.get(key).clone();
      sum += value[i % 12] += i;
      if (i % 2 == 0) map.put(key, value);
    }
    return sum;
  }

  public static void main(String[] args) {
    System.out.println(args[0].equals("trees") ? trees() : map());
    System.err.println("took " + (System.nanoTime() - start) / 1_000_000 + " ms");
  }
}
