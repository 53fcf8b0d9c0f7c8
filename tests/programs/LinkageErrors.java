// Each broken reference in LinkageErrors.jasm raises its own error, only when it is reached, and every time.
public class LinkageErrors {
  public static void main(String[] args) {
    for (int round = 0; round < 2; round++) {
      for (int which = 0; which <= 17; which++) {
        try {
          Stale.use(which);
          System.out.println(which + " links");
        } catch (LinkageError e) {
          System.out.println(which + " " + e.getClass().getName());
        }
      }
      for (int i = 0; i < 20000; i++) Stale.use(-1);
    }
  }
}
