// Default, static and private interface methods, diamonds, bridges, and Object's methods through an interface.
public class Interfaces {
  interface Top {
    default int id() { return helper() + 1; }
    private int helper() { return 100 + twice(2); }
    static int twice(int x) { return 2 * x; }
  }

  interface Left extends Top {
    @Override default int id() { return Top.super.id() + 10; }
  }

  interface Right extends Top {}

  interface Reabstracted extends Left {
    @Override int id();
  }

  interface Source<T> {
    T get();
    @Override int hashCode();
  }

  static class Diamond implements Right, Left {}

  static class Plain implements Right {}

  static class Parent {
    public int id() { return 7; }
  }

  static class ClassWins extends Parent implements Left, Reabstracted {}

  abstract static class Miranda implements Reabstracted {
    int twiceId() { return id() * 2; }
  }

  static class Concrete extends Miranda implements Source<String> {
    public int id() { return 9; }
    public String get() { return "bridged"; }
    @Override public int hashCode() { return 77; }
  }

  static class Refined extends Plain implements Left {}

  public static void main(String[] args) {
    Top[] all = {new Diamond(), new Plain(), new ClassWins(), new Concrete(), new Refined(), new Top() {}};
    for (Top top : all) System.out.println(top.id());
    Plain refined = new Refined();
    System.out.println(refined.id());
    System.out.println(new Concrete().twiceId());
    Source<String> source = new Concrete();
    System.out.println(source.get());
    System.out.println(source.hashCode());
    System.out.println(all[0].equals(all[0]));
    long sum = 0;
    for (int i = 0; i < 20000; i++) sum += all[i % all.length].id();
    System.out.println(sum);
  }
}
