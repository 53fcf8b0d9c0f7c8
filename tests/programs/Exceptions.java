// Throwing and catching: handler order, unwinding through frames, rethrowing, and locals as a handler sees them.
public class Exceptions {
  static class Low extends Exception {
    final int code;
    Low(int code) { this.code = code; }
  }

  static class Lower extends Low {
    Lower(int code) { super(code); }
  }

  static int raise(int kind, int depth) throws Low {
    if (depth > 0) return raise(kind, depth - 1) + 1;
    if (kind == 1) throw new Low(10);
    if (kind == 2) throw new Lower(20);
    if (kind == 3) throw new IllegalStateException();
    if (kind == 4) throw new AssertionError();
    return 0;
  }

  static int select(int kind) {
    int stage = 1;
    long wide = 100;
    double real = 0.5;
    try {
      try {
        stage = 2;
        wide += raise(kind, 3);
        stage = 3;
        real *= 4;
        wide += raise(kind - 4, 0);
        stage = 4;
      } catch (Lower e) {
        stage += e.code;
        if (real > 1) throw e;
      } catch (IllegalStateException | AssertionError e) {
        stage += 50;
      }
    } catch (Low e) {
      stage += e.code * 100;
    }
    return (int) (stage + wide + real * 2);
  }

  static int local(int i) {
    try {
      if (i % 3 == 0) throw new Lower(i);
      return -1;
    } catch (Low e) {
      return e.code;
    }
  }

  static int retry(int failures) {
    for (int attempt = 0;; attempt++) {
      try {
        return raise(attempt < failures ? 1 : 0, 1) + attempt;
      } catch (Low e) {
        continue;
      }
    }
  }

  public static void main(String[] args) {
    for (int kind = 0; kind <= 8; kind++) System.out.println(select(kind));
    long sum = 0;
    for (int i = 0; i < 7000; i++) sum += select(i % 20) + local(i) + retry(i % 16 / 14);
    System.out.println(sum);
  }
}
