// When classes and interfaces are initialized, and in which order.
public class Initialization {
  static int log(String what) {
    System.out.println(what);
    return 1;
  }

  interface Bare { int VALUE = log("Bare"); }
  interface WithDefault {
    int VALUE = log("WithDefault");
    default void method() {}
  }

  static class Parent {
    static int inherited = log("Parent");
    int field = log("Parent field");
    Parent() { show(); }
    void show() {}
  }

  static class Child extends Parent implements Bare, WithDefault {
    static final int CONSTANT = 5;
    static { log("Child"); }
    int late = log("Child field");
    Child(int argument) { show(); }
    @Override void show() { System.out.println(late); }
  }

  static class Ping { static int value = Pong.value + 1; }
  static class Pong { static int value = Ping.value + 10; }

  static class OnWrite { static int value = log("OnWrite"); }

  static class OnCall {
    static { log("OnCall"); }
    static void nothing(int argument) {}
  }

  static class InLoop { static final int STEP = log("InLoop") + 1; }

  // Hot while its class is still being initialized, so a final field changes under compiled code.
  static class Busy {
    static final long EARLY = spin();
    static final int STEP = log("Busy") + 2;
    static int step() { return STEP; }

    static long spin() {
      long sum = 0;
      for (int i = 0; i < 60000; i++) sum += step() + 1;
      return sum;
    }
  }

  public static void main(String[] args) {
    System.out.println(Child.CONSTANT + new Child[1].length);
    System.out.println((Object) args instanceof Child || Child.class == null);
    System.out.println(Child.inherited);
    new Child(log("argument"));
    System.out.println(Bare.VALUE);
    System.out.println(Ping.value * 100 + Pong.value);
    OnWrite.value = log("right side") + 4;
    System.out.println(OnWrite.value);
    OnCall.nothing(log("before call"));
    int sum = 0;
    for (int i = 0; i < 100000; i++) {
      if (i == 90000) log("still waiting");
      if (i > 90000) sum += InLoop.STEP;
    }
    System.out.println(sum);
    System.out.println(Busy.EARLY);
    System.out.println(Busy.spin());
  }
}
