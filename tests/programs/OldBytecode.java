// Runs the methods of OldBytecode.jasm: subroutines, loops with two entries, and other code from older compilers.
public class OldBytecode {
  static int call(int which, int i) {
    switch (which) {
      case 0: return Subroutines.guarded(i);
      case 1: return Subroutines.nested(i % 100);
      case 2: return Subroutines.polymorphic(i);
      case 3: return Tangles.irreducible(i % 20);
      case 4: return Tangles.onStack(i % 20);
      case 5: return Tangles.switchesBack(i % 20);
      case 6: return Tangles.handlerLoop(i % 5);
      case 7: return Tangles.narrowed(i);
      default: return Tangles.shuffles(i % 4);
    }
  }

  public static void main(String[] args) {
    for (int which = 0; which <= 8; which++) {
      long hash = 0;
      for (int i = 0; i < 7000; i++) hash = hash * 31 + call(which, i);
      System.out.println(hash);
    }
    System.out.println(Tangles.irreducible(200001));
    System.out.println(Tangles.onStack(200000));
    System.out.println(Tangles.switchesBack(200000));
  }
}
