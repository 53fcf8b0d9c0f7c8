// Dense, sparse, extreme, shared-target, constant and empty switches.
public class Switches {
  static int dense(int key) {
    int result = 0;
    switch (key) {
      case -2: result += 1; // falls through
      case -1: result += 2; break;
      case 0: case 1: case 2: result = 7; break;
      case 4: return 40;
      default: result = -1; // falls through
      case 5: result *= 3;
    }
    return result;
  }

  static int sparse(int key) {
    switch (key) {
      case Integer.MIN_VALUE: return 1;
      case -1000: return 2;
      case 0: return 3;
      case 3: case 100: return 4;
      case 1000: return 5;
      case 70000: return 6;
      case Integer.MAX_VALUE: return 7;
      default: return 0;
    }
  }

  static int edges(int key) {
    switch (key) { // stops short of MAX_VALUE, where HotSpot's profile printer crashes
      case Integer.MAX_VALUE - 3: return 1;
      case Integer.MAX_VALUE - 2: return 2;
      case Integer.MAX_VALUE - 1: return 3;
    }
    switch (key) {
      case Integer.MIN_VALUE: return 4;
      case Integer.MIN_VALUE + 1: return 5;
      case Integer.MIN_VALUE + 2: return 6;
    }
    switch (key) {
      default:
    }
    int constant = 2;
    switch (constant) {
      case 1: return 10;
      case 2: return 20;
      case 3: return 30;
    }
    return 0;
  }

  static int machine(int steps) {
    int state = 0;
    int sum = 0;
    while (steps-- > 0) {
      switch (state) {
        case 0: state = 2; continue;
        case 1: state = steps & 3; sum++; break;
        case 2: state = sum % 2 == 0 ? 1 : 3; break;
        default: state = 1; sum += 3;
      }
      sum += 1 + switch (steps & 3) { case 0 -> state; case 1, 2 -> 5; default -> { yield steps % 5; } };
    }
    return sum;
  }

  public static void main(String[] args) {
    int[] keys = {Integer.MIN_VALUE, Integer.MIN_VALUE + 2, -1000, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 100, 1000, 70000,
        Integer.MAX_VALUE - 1, Integer.MAX_VALUE};
    for (int key : keys) System.out.println(dense(key) * 10000 + sparse(key) * 100 + edges(key));
    long sum = 0;
    for (int i = 0; i < 30000; i++) sum += dense(i % 9 - 3) + sparse(keys[i % keys.length]) + edges(keys[i % 7]);
    System.out.println(sum);
    System.out.println(machine(100000));
  }
}
