import java.util.Arrays;

/** Adds up prices for a minute, through a call that sees too many classes to be inlined. tools/demo.sh finds it. */
public class Cart {
  interface Item {
    int price();
  }

  record Book(int pages) implements Item { public int price() { return 500 + 2 * pages; } }
  record Fruit(int grams) implements Item { public int price() { return grams / 3; } }
  record Cable(int metres) implements Item { public int price() { return 150 * metres; } }

  static volatile long sink;

  static long total(Item[] items) {
    long sum = 0;
    for (Item item : items) sum += item.price();
    return sum;
  }

  public static void main(String[] args) {
    Item[] items = new Item[300];
    Arrays.setAll(items, i -> i % 3 == 0 ? new Book(i) : i % 3 == 1 ? new Fruit(i) : new Cable(i % 9));
    for (int i = 0; i < 50_000; i++) sink = total(items);
    System.out.println("ready");
    for (long end = System.nanoTime() + 60_000_000_000L; System.nanoTime() < end; ) sink = total(items);
  }
}
