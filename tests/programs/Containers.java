import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

// The collections of java.util, calling back into this program's keys and comparators.
public class Containers {
  static final class Key implements Comparable<Key> {
    final int id;
    Key(int id) { this.id = id; }
    @Override public int hashCode() { return id % 5; } // collides, so that buckets become trees
    @Override public boolean equals(Object other) { return other instanceof Key key && key.id == id; }
    public int compareTo(Key other) { return Integer.compare(id, other.id); }
    @Override public String toString() { return "k" + id; }
  }

  public static void main(String[] args) {
    Random random = new Random(7);
    List<Map<Key, Integer>> maps =
        List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(), new ConcurrentHashMap<>(), new Hashtable<>());
    for (Map<Key, Integer> map : maps) {
      for (int i = 0; i < 1500; i++) {
        Key key = new Key(random.nextInt(200));
        if (i % 4 == 3) map.remove(key);
        else map.merge(key, i, Integer::sum);
      }
      System.out.println(map.size() + " " + new TreeMap<>(map).headMap(new Key(6)));
    }
    List<Integer> list = new ArrayList<>();
    for (int i = 0; i < 3000; i++) list.add(random.nextInt(1000));
    PriorityQueue<Integer> queue = new PriorityQueue<>(Comparator.reverseOrder());
    queue.addAll(list);
    list.sort(Comparator.<Integer>comparingInt(x -> x % 10).thenComparing(x -> -x));
    list.removeIf(x -> x % 3 == 0);
    Deque<Integer> deque = new ArrayDeque<>(new LinkedList<>(list.subList(0, 8)));
    deque.addFirst(queue.poll());
    Collections.shuffle(list, random);
    System.out.println(deque + " " + list.hashCode() + " " + Collections.max(list) + " " + new HashSet<>(deque));
    int[] numbers = random.ints(5000, -999, 999).toArray();
    Arrays.sort(numbers);
    BitSet bits = new BitSet();
    for (int number : numbers) bits.flip(Math.abs(number));
    System.out.println(Arrays.hashCode(numbers) + " " + Arrays.binarySearch(numbers, 17) + " " + bits.cardinality());
    try {
      for (Integer x : list) list.remove(x);
    } catch (ConcurrentModificationException e) {
      System.out.println(e);
    }
    try {
      Map.of("a", 1).put("b", 2);
    } catch (UnsupportedOperationException e) {
      System.out.println(Set.of(1, 2, 3).contains(2) + " " + Optional.empty().or(() -> Optional.of(e)));
    }
  }
}
