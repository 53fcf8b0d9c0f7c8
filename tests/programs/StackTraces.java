// Stack traces name each frame and line, also once the frames have been inlined.
public class StackTraces {
  static int[] cells = new int[4];

  StackTraces(int index) { cells[0] = middle(index); }

  static int leaf(int index) {
    if (index == -1) throw new IllegalArgumentException("explicit");
    return cells[index];
  }

  static int middle(int index) {
    return 1
        + leaf(index);
  }

  static void show(int index) {
    try {
      new StackTraces(index);
    } catch (RuntimeException e) {
      for (StackTraceElement frame : e.getStackTrace()) System.out.println(frame);
    }
  }

  public static void main(String[] args) {
    for (int i = 0; i <= 40000; i++) show(i % 20000 == 0 ? -1 : i % 20000 == 1 ? 4 : i & 3);
    Runnable task = () -> leaf(-1);
    try {
      task.run();
    } catch (IllegalArgumentException e) {
      Exception outer = new Exception("outer", e);
      outer.addSuppressed(new Error("beside"));
      outer.printStackTrace(System.out);
    }
  }
}
