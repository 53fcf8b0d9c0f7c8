// A shutdown hook runs on its own Thread after System.exit, and a removed one does not run.
public class ShutdownHooks {
  static final ThreadLocal<String> OWNER = ThreadLocal.withInitial(() -> Thread.currentThread().getName());

  public static void main(String[] args) {
    Thread removed = new Thread(() -> System.out.println("removed"));
    Runtime.getRuntime().addShutdownHook(removed);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(OWNER.get()), "hook"));
    System.out.println(OWNER.get() + " " + Runtime.getRuntime().removeShutdownHook(removed));
    System.exit(3);
  }
}
