// An initializer that throws: the first use reports the cause, and every later one NoClassDefFoundError.
public class FailedInitializers {
  static int zero;

  static class Divides {
    static int value = 1 / zero;
    static void call() {}
  }

  static class Heir extends Divides {}

  static class Errs {
    static int value;
    static {
      if (zero == 0) throw new AssertionError("an Error is not wrapped");
    }
  }

  static class Indirect { static int value = Errs.value; }

  static void use(int how) {
    switch (how) {
      case 0: zero = Divides.value; break;
      case 1: Divides.value = 1; break;
      case 2: Divides.call(); break;
      case 3: new Divides(); break;
      case 4: new Heir(); break;
      default: zero = Indirect.value;
    }
  }

  public static void main(String[] args) {
    for (int i = 0; i < 12; i++) {
      try {
        use(i % 6);
        System.out.println("no error");
      } catch (ExceptionInInitializerError e) {
        System.out.println(e);
        System.out.println(e.getCause());
      } catch (Error e) {
        System.out.println(e);
      }
    }
  }
}
