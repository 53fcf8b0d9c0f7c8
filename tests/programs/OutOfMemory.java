// OutOfMemoryError can be caught, and the heap is usable afterwards.
// Options: -Xmx64m
// Counts vary: how much fits depends on the collector.
public class OutOfMemory {
  static final class Link {
    Link next;
    long[] payload = new long[20000];
  }

  static Link head;

  static void fill() {
    while (true) {
      Link link = new Link();
      link.next = head;
      head = link;
    }
  }

  public static void main(String[] args) {
    try {
      System.out.println(new long[Integer.MAX_VALUE - args.length].length);
    } catch (OutOfMemoryError e) {
      System.out.println("one array");
    }
    for (int round = 0; round < 2; round++) {
      try {
        fill();
      } catch (OutOfMemoryError e) {
        while (head != null) {
          Link link = head;
          head = link.next;
          link.next = null;
        }
        System.out.println("many objects");
      }
    }
    System.out.println(new int[1000000].length);
  }
}
