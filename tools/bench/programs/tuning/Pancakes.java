// Branches and short loops: counts the prefix reversals that bring 0 to the top of each permutation (fannkuch).
public class Pancakes extends Benchmark {
  static void reverse(int[] stack, int low, int high) {
    for (; low < high; low++, high--) {
      int top = stack[low];
      stack[low] = stack[high];
      stack[high] = top;
    }
  }

  static int flips(int[] order, int[] stack) {
    for (int i = 0; i < order.length; i++) stack[i] = order[i];
    int flips = 0;
    for (; stack[0] != 0; flips++) reverse(stack, 0, stack[0]);
    return flips;
  }

  static void advance(int[] order) {
    int pivot = order.length - 2;
    while (order[pivot] > order[pivot + 1]) pivot--;
    int successor = order.length - 1;
    while (order[successor] < order[pivot]) successor--;
    int value = order[pivot];
    order[pivot] = order[successor];
    order[successor] = value;
    reverse(order, pivot + 1, order.length - 1);
  }

  long run() {
    int[] order = {3, 0, 1, 2, 4, 5, 6, 7, 8, 9, 10};
    int[] stack = new int[order.length];
    long sum = 0;
    for (int i = scaled(500000); i > 0; i--) {
      sum += flips(order, stack);
      advance(order);
    }
    return sum;
  }

  public static void main(String[] args) throws Exception { new Pancakes().measure(args); }
}
