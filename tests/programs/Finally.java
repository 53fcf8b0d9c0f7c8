// finally on every way out of a block, and try-with-resources.
public class Finally {
  static long trail;

  static void mark(int step) { trail = trail * 10 + step; }

  static int exits(int how) {
    int value = 1;
    for (int i = 0; i < 2; i++) {
      try {
        try {
          mark(1);
          if (how == 0) return value;
          if (how == 1) break;
          if (how == 2) continue;
          if (how >= 4) throw new IllegalStateException();
        } finally {
          value++;
          mark(2);
          if (how == 5) return 50;
          if (how == 6) throw new ArithmeticException();
          if (how == 7) continue;
        }
        mark(3);
      } catch (IllegalStateException e) {
        mark(4);
      } finally {
        mark(5);
      }
    }
    return value;
  }

  static class Resource implements AutoCloseable {
    final int id;
    Resource(int id) { this.id = id; }

    public void close() {
      mark(id);
      if (id > 7) throw new IllegalArgumentException();
    }
  }

  static int resources(int first, int second, boolean fail) {
    try (Resource a = new Resource(first); Resource b = second == 0 ? null : new Resource(second)) {
      if (fail) throw new IllegalStateException();
      return 0;
    } catch (RuntimeException e) {
      return (e instanceof IllegalStateException ? 10 : 20) + e.getSuppressed().length;
    }
  }

  public static void main(String[] args) {
    long hash = 0;
    for (int i = 0; i < 8000; i++) {
      trail = 0;
      try {
        mark(exits(i % 8));
      } catch (ArithmeticException e) {
        mark(9);
      }
      mark(resources(7 + i % 2, i % 3 == 0 ? 0 : 9, i % 4 < 2));
      if (i < 24) System.out.println(trail);
      hash = hash * 31 + trail;
    }
    System.out.println(hash);
  }
}
