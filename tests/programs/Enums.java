import java.util.EnumMap;
import java.util.EnumSet;

// Enums with bodies, switches on enums and strings, and the collections that reflect on enums.
public class Enums {
  enum Op {
    ADD { int apply(int a, int b) { return a + b; } },
    SUBTRACT { int apply(int a, int b) { return a - b; } },
    MULTIPLY { int apply(int a, int b) { return a * b; } };

    abstract int apply(int a, int b);
  }

  enum Early {
    ONLY;

    final Object seen = getClass().getEnumConstants();
  }

  static int cost(Op op) {
    return switch (op) {
      case ADD, SUBTRACT -> 1;
      case MULTIPLY -> 3;
    };
  }

  static int byName(String name) {
    switch (name) {
      case "Aa": return 1; // "Aa", "BB" and "C#" share a hash code
      case "BB": return 2;
      case "ADD": return 3;
      default: return 0;
    }
  }

  public static void main(String[] args) {
    String[] names = {"Aa", "BB", "C#", "ADD", ""};
    EnumMap<Op, Integer> uses = new EnumMap<>(Op.class);
    int value = 1;
    for (int i = 0; i < 12000; i++) {
      Op op = Op.values()[i % 7 % 3];
      value = op.apply(value, i) + cost(op) + byName(names[i % 5]);
      uses.merge(op, 1, Integer::sum);
    }
    System.out.println(value + " " + uses + " " + EnumSet.complementOf(EnumSet.of(Op.valueOf("ADD"))));
    System.out.println(Op.ADD.compareTo(Op.MULTIPLY) + " " + Op.ADD.getDeclaringClass() + " " + Op.ADD.getClass());
    System.out.println(Early.ONLY.seen + " " + EnumSet.allOf(Early.class));
    try {
      Op.valueOf("DIVIDE");
    } catch (IllegalArgumentException e) {
      System.out.println(e.getMessage());
    }
  }
}
