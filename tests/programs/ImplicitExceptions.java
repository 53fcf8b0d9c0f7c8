// Each exception that an instruction raises by itself, and which wins when two apply.
public class ImplicitExceptions {
  int field;
  long wideField;

  int virtual() { return 1; }
  private int direct() { return 2; }

  static long provoke(int which, ImplicitExceptions none, int[] noArray, Runnable noTask, int zero) {
    int[] three = new int[3];
    Object[] strings = new String[1];
    switch (which) {
      case 0: return none.field;
      case 1: none.wideField = 1; return 0;
      case 2: return none.virtual();
      case 3: return none.direct();
      case 4: noTask.run(); return 0;
      case 5: return noArray.length;
      case 6: return noArray[-1];
      case 7: noArray[100000000] = 1; return 0;
      case 8: throw (RuntimeException) noTask;
      case 9: synchronized (none) { return 0; }
      case 10: { int unused = none.field; return 0; }
      case 11: return three[3 + zero];
      case 12: three[zero - 1] = 1; return 0;
      case 13: return three[Integer.MIN_VALUE];
      case 14: { int unused = three[7]; return 0; }
      case 15: return 1 / zero;
      case 16: return 1 % zero;
      case 17: return 1L / zero;
      case 18: { long unused = 1L % zero; return 0; }
      case 19: return which / 0;
      case 20: return new int[zero - 1].length;
      case 21: return new String[-5].length;
      case 22: return new int[zero][zero - 2].length;
      case 23: strings[0] = three; return 0;
      case 24: strings[1] = three; return 0;
      case 25: return ((String) (Object) three).length();
      case 26: noArray[0] = 1 / zero; return 0;
      default: return 0 / (zero + 1);
    }
  }

  public static void main(String[] args) {
    int caught = 0;
    for (int i = 0; i < 28 * 300; i++) {
      try {
        provoke(i % 28, null, null, null, 0);
      } catch (RuntimeException e) {
        caught++;
        if (i >= 28) continue;
        System.out.println(e.getClass().getName());
        // HotSpot's texts for these two describe the bytecode and the modules.
        if (!(e instanceof NullPointerException || e instanceof ClassCastException)) System.out.println(e.getMessage());
      }
    }
    System.out.println(caught);
  }
}
